#include "benchmarks/profile/python.h"

#include "benchmarks/profile/table.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

enum { PLACE_BYTES = 120, LINE_SHIFT = 44 };

struct line {
    uint64_t key;
    char place[PLACE_BYTES];
};

/* The interpreter's lock guards it. */
TABLE(lines, struct line, 11)

/* Of CPython's stable ABI, from 3.9 on. They are looked up, so that no headers are needed. */
static struct {
    int (*Py_IsInitialized)(void);
    int (*PyGILState_Ensure)(void);
    void (*PyGILState_Release)(int state);
    void *(*PyErr_Occurred)(void);
    void (*PyErr_Clear)(void);
    void *(*PyEval_GetFrame)(void);
    void *(*PyFrame_GetCode)(void *frame);
    int (*PyFrame_GetLineNumber)(void *frame);
    void *(*PyObject_GetAttrString)(void *object, const char *name);
    const char *(*PyUnicode_AsUTF8AndSize)(void *text, void *size);
    void (*Py_DecRef)(void *object);
} python;

struct python_module python_module;

static int module_find(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; strstr(object->dlpi_name, "/mpi4py/MPI.") && i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_X)
            python_module = (struct python_module){ object->dlpi_addr + object->dlpi_phdr[i].p_vaddr,
                                                    object->dlpi_phdr[i].p_memsz };
    return python_module.length > 0;
}

void python_find(void)
{
#define FIND(name) (python.name = (__typeof__(python.name))dlsym(RTLD_DEFAULT, #name))
    if (FIND(Py_IsInitialized) && FIND(PyGILState_Ensure) && FIND(PyGILState_Release) &&
        FIND(PyErr_Occurred) && FIND(PyErr_Clear) && FIND(PyEval_GetFrame) && FIND(PyFrame_GetCode) &&
        FIND(PyFrame_GetLineNumber) && FIND(PyObject_GetAttrString) && FIND(PyUnicode_AsUTF8AndSize) &&
        FIND(Py_DecRef))
        dl_iterate_phdr(module_find, NULL);
}

/* The code object keeps the text alive. */
static const char *code_text(void *code, const char *attribute)
{
    void *value = python.PyObject_GetAttrString(code, attribute);
    const char *text = value ? python.PyUnicode_AsUTF8AndSize(value, NULL) : NULL;

    python.Py_DecRef(value);
    python.PyErr_Clear();
    return text ? text : "?";
}

static const struct line *line_of(void *frame)
{
    void *code = python.PyFrame_GetCode(frame);
    const int number = python.PyFrame_GetLineNumber(frame);
    struct line *line = lines_find((uint64_t)number << LINE_SHIFT ^ (uintptr_t)code >> 4, true);

    /* A new entry keeps its reference, so that no other code can come to have that address. */
    if (line && !*line->place)
        snprintf(line->place, sizeof line->place, "%s (%s:%d)", code_text(code, "co_name"),
                 basename(code_text(code, "co_filename")), number);
    else
        python.Py_DecRef(code);
    return line;
}

const void *python_site(const void *site)
{
    if (!python.Py_IsInitialized())
        return site;
    const int state = python.PyGILState_Ensure();
    void *frame = python.PyErr_Occurred() ? NULL : python.PyEval_GetFrame();
    const struct line *line = frame ? line_of(frame) : NULL;

    python.PyGILState_Release(state);
    return line ? line : site;
}

const char *python_place(uintptr_t site)
{
    const uintptr_t offset = site - (uintptr_t)lines;

    return offset < sizeof lines ? lines[offset / sizeof *lines].place : NULL;
}
