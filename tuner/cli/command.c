#include "tuner/cli/command.h"

const char *const output_format_names[] = { "text", "json", NULL };
const char *const document_or_json_names[] = { DOCUMENT_FORMAT_NAMES, "json", NULL };
