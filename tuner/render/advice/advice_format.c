#include "tuner/render/advice/advice_format.h"

/* The name, whether it is a script, and whether a modulefile. The first two are those of every command's
 * --format. */
#define ADVICE_FORMATS(ROW)                                                                                  \
    ROW(text, false, false)                                                                                  \
    ROW(json, false, false)                                                                                  \
    ROW(sh, true, false)                                                                                     \
    ROW(job, true, false) ROW(sbatch, true, false) ROW(tcl, true, true) ROW(lua, true, true)

#define FORMAT_OF(name, is_script, is_module) { advice_write_##name, is_script, is_module },
const struct advice_format advice_formats[] = { ADVICE_FORMATS(FORMAT_OF) };

#define NAME_OF(name, is_script, is_module) #name,
const char *const advice_format_names[] = { ADVICE_FORMATS(NAME_OF) NULL };
