#include "tuner/cli/command.h"

const char *const output_format_names[] = { "text", "json", NULL };
