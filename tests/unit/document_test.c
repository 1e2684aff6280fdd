#include "tests/unit/unit.h"

#include "tuner/format/document.h"

#include <stdlib.h>

/* Clears the document. */
static char *written(struct document *document, enum document_format format)
{
    struct text text;

    document_write(document, format, text_open(&text));
    document_clear(document);
    return text_close(&text);
}

TEST(text_stays_text_in_every_place)
{
    static const struct {
        enum document_format format;
        const char *text, *escaped;
    } rows[] = {
        { DOCUMENT_TEXT, "a\nb\033[0m", "a b [0m" },
        { DOCUMENT_MARKDOWN, "<script>a|b_c&\"\n", "&lt;script&gt;a&#124;b\\_c&amp;\" " },
        { DOCUMENT_MARKDOWN, "=[a](b) `c` \\", "&#61;\\[a\\](b) &#96;c&#96; &#92;" },
        { DOCUMENT_MARKDOWN, "    1. a", "1\\. a" },
        { DOCUMENT_RST, "=|a| b_ *c*\nd::", "\\ =\\|a\\| b\\_ \\*c\\* d\\:\\:" },
        { DOCUMENT_RST, ".. raw:: html", "\\ .. raw\\:: html" },
        { DOCUMENT_RST, "a) b", "\\ a) b" },
        { DOCUMENT_HTML, "<script>&\"'\n|", "&lt;script&gt;&amp;&quot;&#39; |" },
        { DOCUMENT_LATEX, "[a_b&%\n--\\x{}", "{[}a\\_b\\&\\% -{}-\\textbackslash{}x\\{\\}" },
        { DOCUMENT_LATEX, "<|\"", "\\textless{}\\textbar{}\\texttt{\\char34}" },
        { DOCUMENT_CSV, "=a,\"b\"\nc", "\"'=a,\"\"b\"\" c\"" },
    };
    enum { CAPTION, COLUMN, CELL, HEADING, PARAGRAPH };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (int place = CAPTION; place <= (rows[i].format == DOCUMENT_CSV ? CELL : PARAGRAPH); place++) {
            struct document document = { 0 };

            document_heading(&document, 1, "%s", place == HEADING ? rows[i].text : "x");
            document_paragraph(&document, "%s", place == PARAGRAPH ? rows[i].text : "x");
            table_add_column(document_table(&document, NULL), "x", ALIGN_LEFT);
            struct table *table = document_table(&document, place == CAPTION ? rows[i].text : "x");
            table_add_column(table, place == COLUMN ? rows[i].text : "x", ALIGN_LEFT);
            table_add_cell(table, "%s", place == CELL ? rows[i].text : "x");
            char *page = written(&document, rows[i].format);
            assert_contains(page, rows[i].escaped);
            free(page);
        }
}

TEST(code_cannot_leave_its_block)
{
    static const char *const expected[DOCUMENT_FORMAT_COUNT] = {
        [DOCUMENT_TEXT] = "a <\n```\n",
        [DOCUMENT_MARKDOWN] = "````sh\na <\n```\n````\n",
        [DOCUMENT_RST] = "::\n\n   a <\n   ```\n",
        [DOCUMENT_HTML] = "<pre><code>a &lt;\n```</code></pre>\n",
        [DOCUMENT_LATEX] = "a\\ \\textless{}\\\\\n\\mbox{}\\textasciigrave{}",
    };

    for (enum document_format format = DOCUMENT_TEXT; format < DOCUMENT_CSV; format++) {
        struct document document = { 0 };

        document_code(&document, "sh", "a\r<\n```\n");
        char *page = written(&document, format);
        assert_contains(page, expected[format]);
        free(page);
    }
}

TEST(a_table_keeps_its_columns)
{
    static const char *const expected[DOCUMENT_FORMAT_COUNT] = {
        [DOCUMENT_TEXT] = "Times\n  Name  Time\n  \xc3\xa9      1.5\n",
        [DOCUMENT_MARKDOWN] = "**Times**\n\n| Name | Time |\n|---|--:|\n| \xc3\xa9 | 1.5 |\n",
        [DOCUMENT_RST] = ".. list-table:: Times\n   :header-rows: 1\n\n   * - Name\n     - Time\n",
        [DOCUMENT_HTML] = "<tr><td>\xc3\xa9</td><td style=\"text-align:right\">1.5</td></tr>",
        [DOCUMENT_LATEX] = "\\begin{longtable}{lr}\n\\caption{Times}",
        [DOCUMENT_CSV] = "Name,Time\n\xc3\xa9,1.5\n",
    };

    for (enum document_format format = DOCUMENT_TEXT; format < DOCUMENT_FORMAT_COUNT; format++) {
        struct document document = { 0 };
        struct table *table = document_table(&document, "Times");

        table_add_column(table, "Name", ALIGN_LEFT);
        table_add_column(table, "Time", ALIGN_RIGHT);
        table_add_cell(table, "\xc3\xa9");
        table_add_cell(table, "%.1f", 1.5);
        char *page = written(&document, format);
        assert_contains(page, expected[format]);
        free(page);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(text_stays_text_in_every_place),
                                        cmocka_unit_test(code_cannot_leave_its_block),
                                        cmocka_unit_test(a_table_keeps_its_columns) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
