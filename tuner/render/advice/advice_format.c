#include "tuner/render/advice/advice_format.h"

/* The name, and whether it is a script. The first two are those of every command's --format. */
#define ADVICE_FORMATS(ROW)                                                                                  \
    ROW(text, false) ROW(json, false) ROW(sh, true) ROW(sbatch, true) ROW(tcl, true) ROW(lua, true)

#define FORMAT_OF(name, is_script) { advice_write_##name, is_script },
const struct advice_format advice_formats[] = { ADVICE_FORMATS(FORMAT_OF) };

#define NAME_OF(name, is_script) #name,
const char *const advice_format_names[] = { ADVICE_FORMATS(NAME_OF) NULL };
