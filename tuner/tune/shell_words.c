#include "tuner/tune/shell_words.h"

#include "common/strlist.h"

#include <stdlib.h>
#include <string.h>

#define WORD_ENDS " \t\n;&|()<>"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { MOST_NESTING = 32 };

struct scan {
    const char *text, *at;
    int nesting;
    struct strlist delimiters; /* of the here-documents that begin on the next line */
    struct shell_commands commands;
};

static void list_scan(struct scan *scan);

static void literal_write(char c, FILE *pattern)
{
    fprintf(pattern, strchr("*?[\\", c) ? "\\%c" : "%c", c);
}

static void bracket_skip(struct scan *scan, char opening, char closing)
{
    for (int depth = 0; *scan->at;) {
        depth += (*scan->at == opening) - (*scan->at == closing);
        scan->at++;
        if (!depth)
            break;
    }
}

/* After the dollar. */
static void expansion_scan(struct scan *scan)
{
    if (*scan->at == '{')
        bracket_skip(scan, '{', '}');
    else if (*scan->at == '(' && (scan->at[1] == '(' || scan->nesting >= MOST_NESTING))
        bracket_skip(scan, '(', ')');
    else if (*scan->at == '(') {
        scan->at++;
        scan->nesting++;
        list_scan(scan);
        scan->nesting--;
    } else if (*scan->at && strchr("@*#?$!-", *scan->at))
        scan->at++;
    else
        scan->at += strspn(scan->at, NAME_CHARACTERS);
}

static struct shell_word word_scan(struct scan *scan)
{
    struct shell_word word = { .start = (size_t)(scan->at - scan->text) };
    struct text pattern;
    FILE *out = text_open(&pattern);

    for (char quote = 0, c; (c = *scan->at) && (quote || !strchr(WORD_ENDS, c));) {
        scan->at++;
        if (quote ? c == quote : c == '\'' || c == '"')
            quote = quote ? 0 : c;
        else if (quote != '\'' && c == '\\' && *scan->at) {
            if (*scan->at++ != '\n')
                literal_write(scan->at[-1], out);
        } else if (quote != '\'' && c == '$') {
            expansion_scan(scan);
            fputc('*', out);
        } else if (quote != '\'' && c == '`') {
            scan->at = strchrnul(scan->at, '`');
            scan->at += *scan->at != '\0';
            fputc('*', out);
        } else if (!quote && strchr("*?~", c))
            fputc('*', out);
        else
            literal_write(c, out);
    }
    word.end = (size_t)(scan->at - scan->text);
    word.pattern = text_close(&pattern);
    return word;
}

static void redirection_skip(struct scan *scan)
{
    const bool is_document = starts_with(scan->at, "<<") && scan->at[2] != '<';

    scan->at += strspn(scan->at, is_document ? "<-" : "<>&");
    scan->at += strspn(scan->at, " \t");
    const struct shell_word target = word_scan(scan);

    if (is_document)
        strlist_add(&scan->delimiters, target.pattern);
    free(target.pattern);
}

static void documents_skip(struct scan *scan)
{
    for (size_t i = 0; i < scan->delimiters.count && *scan->at;) {
        const char *line = scan->at + strspn(scan->at, "\t"), *end = strchrnul(line, '\n');

        i += (size_t)(end - line) == strlen(scan->delimiters.items[i]) &&
             starts_with(line, scan->delimiters.items[i]);
        scan->at = end + (*end != '\0');
    }
    strlist_clear(&scan->delimiters);
}

/* To the end of the text, or past the bracket that ends a substitution. */
static void list_scan(struct scan *scan)
{
    struct shell_command command = { .opens_line = !scan->nesting };
    bool awaits_operand = false;

    for (int depth = 0;;) {
        const char c = *scan->at, *after_number = scan->at + strspn(scan->at, "0123456789");

        if (c == ' ' || c == '\t' || starts_with(scan->at, "\\\n")) {
            command.opens_line &= c != '\\' || command.words.count;
            scan->at += c == '\\' ? 2 : 1;
        } else if (c == '#')
            scan->at = strchrnul(scan->at, '\n');
        else if (*after_number == '<' || *after_number == '>' || starts_with(scan->at, "&>")) {
            command.opens_line &= command.words.count > 0;
            scan->at = after_number;
            redirection_skip(scan);
        } else if (c && !strchr(WORD_ENDS, c)) {
            const struct shell_word word = word_scan(scan);

            *ARRAY_APPEND(command.words) = word;
            awaits_operand = false;
        } else {
            if (command.words.count)
                *ARRAY_APPEND(scan->commands) = command;
            awaits_operand |= c == '|' || starts_with(scan->at, "&&");
            command = (struct shell_command){ .opens_line = c == '\n' && !awaits_operand && !scan->nesting };
            depth += (c == '(') - (c == ')');
            scan->at += c != '\0';
            if (!c || (scan->nesting && depth < 0))
                return;
            if (c == '\n')
                documents_skip(scan);
        }
    }
}

struct shell_commands shell_commands_find(const char *text)
{
    struct scan scan = { .text = text, .at = text };

    list_scan(&scan);
    strlist_clear(&scan.delimiters);
    return scan.commands;
}

void shell_commands_clear(struct shell_commands *commands)
{
    ARRAY_FOREACH (struct shell_command, command, *commands) {
        ARRAY_FOREACH (struct shell_word, word, command->words)
            free(word->pattern);
        free(command->words.items);
    }
    free(commands->items);
    *commands = (struct shell_commands){ 0 };
}
