#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

enum exit_status { EXIT_DONE = 0, EXIT_COULD_NOT = 1, EXIT_BAD_INPUT = 2, EXIT_FOUND_PROBLEM = 3 };

struct error {
    enum exit_status exit_status;
    char text[2048];
};

/* Each sets the sentence that main() prints, and returns -1. The arguments may include err->text. */
int fail(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* The user can mend it by changing an option or a file. */
int fail_input(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Appends ": " and the text for errno. */
int fail_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Puts "CONTEXT: " before an error that is already set. */
int fail_within(struct error *err, const char *format, ...) PRINTF_LIKE(2);

#endif
