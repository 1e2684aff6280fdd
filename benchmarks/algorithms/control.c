#include "benchmarks/algorithms/control.h"

#include "benchmarks/ranks/team.h"
#include "common/memory.h"

#include <stdlib.h>

#if IS_SIMULATED

void control_begin(void)
{
}

void control_end(void)
{
}

void control_list(struct strlist *names)
{
    (void)names;
}

bool control_exists(const char *name)
{
    (void)name;
    return false;
}

char *control_description(const char *name)
{
    (void)name;
    return NULL;
}

char *control_text(const char *name)
{
    return control_description(name);
}

struct algorithms control_choices(const char *name)
{
    (void)name;
    return (struct algorithms){ 0 };
}

bool control_read_int(const char *name, int *value)
{
    *value = 0;
    return control_exists(name);
}

bool control_write_int(const char *name, int value)
{
    return control_read_int(name, &value);
}

#else

struct control {
    int index;
    MPI_Datatype type;
    MPI_T_enum names;
    int binding;
    int description_bytes;
    MPI_T_cvar_handle handle;
    int count;
};

void control_begin(void)
{
    int level, provided;

    /* Open MPI makes this level that of the whole library. */
    MPI_Query_thread(&level);
    MPI_T_init_thread(level, &provided);
}

void control_end(void)
{
    MPI_T_finalize();
}

/* With a NULL `description`, it finds the room that one needs. */
static bool control_describe(struct control *control, char *description)
{
    int name_bytes = 0, verbosity, scope;

    return MPI_T_cvar_get_info(control->index, NULL, &name_bytes, &verbosity, &control->type, &control->names,
                               description, &control->description_bytes, &control->binding,
                               &scope) == MPI_SUCCESS;
}

static bool control_find(const char *name, struct control *control)
{
    *control = (struct control){ 0 };
    return MPI_T_cvar_get_index(name, &control->index) == MPI_SUCCESS && control_describe(control, NULL);
}

static bool control_open(const char *name, struct control *control)
{
    return control_find(name, control) && control->binding == MPI_T_BIND_NO_OBJECT &&
           MPI_T_cvar_handle_alloc(control->index, NULL, &control->handle, &control->count) == MPI_SUCCESS;
}

void control_list(struct strlist *names)
{
    int count = 0;

    MPI_T_cvar_get_num(&count);
    for (int index = 0; index < count; index++) {
        char name[256];
        struct control control = { 0 };
        int name_bytes = sizeof name, verbosity, scope;

        if (MPI_T_cvar_get_info(index, name, &name_bytes, &verbosity, &control.type, &control.names, NULL,
                                &control.description_bytes, &control.binding, &scope) == MPI_SUCCESS)
            strlist_add(names, name);
    }
}

bool control_exists(const char *name)
{
    struct control control;

    return control_find(name, &control);
}

char *control_description(const char *name)
{
    struct control control;

    if (!control_find(name, &control))
        return NULL;
    char *description = xcalloc((size_t)control.description_bytes + 1, 1);
    control_describe(&control, description);
    return description;
}

struct algorithms control_choices(const char *name)
{
    struct algorithms choices = { 0 };
    struct control control;
    int count = 0, name_bytes = 0;

    if (control_find(name, &control) && control.names != MPI_T_ENUM_NULL)
        MPI_T_enum_get_info(control.names, &count, NULL, &name_bytes);
    for (int i = 0; i < count; i++) {
        struct algorithm choice = { 0 };

        name_bytes = sizeof choice.name;
        if (MPI_T_enum_get_item(control.names, i, &choice.number, choice.name, &name_bytes) == MPI_SUCCESS)
            *ARRAY_APPEND(choices) = choice;
    }
    return choices;
}

static char *value_text(const struct control *control, const void *value)
{
    const int *ints = value;

    if (control->type == MPI_CHAR)
        return xstrdup(value);
    if (control->type == MPI_INT && control->count == 2) /* one of MPICH's ranges */
        return xformat("%d:%d", ints[0], ints[1]);
    if (control->count != 1)
        return NULL;
    if (control->type == MPI_INT)
        return xformat("%d", ints[0]);
    if (control->type == MPI_C_BOOL)
        return xformat("%d", *(const bool *)value);
    if (control->type == MPI_UNSIGNED)
        return xformat("%u", *(const unsigned *)value);
    if (control->type == MPI_UNSIGNED_LONG)
        return xformat("%lu", *(const unsigned long *)value);
    if (control->type == MPI_UNSIGNED_LONG_LONG)
        return xformat("%llu", *(const unsigned long long *)value);
    return control->type == MPI_DOUBLE ? xformat("%g", *(const double *)value) : NULL;
}

char *control_text(const char *name)
{
    struct control control;

    if (!control_open(name, &control))
        return NULL;
    void *value = xcalloc((size_t)control.count + 1, sizeof(long long));
    char *text = MPI_T_cvar_read(control.handle, value) == MPI_SUCCESS ? value_text(&control, value) : NULL;
    free(value);
    MPI_T_cvar_handle_free(&control.handle);
    return text;
}

static bool int_access(const char *name, const int *written, int *read)
{
    struct control control;

    if (!control_open(name, &control))
        return false;
    const bool is_done = control.type == MPI_INT && control.count == 1 &&
                         (!written || MPI_T_cvar_write(control.handle, written) == MPI_SUCCESS) &&
                         MPI_T_cvar_read(control.handle, read) == MPI_SUCCESS;
    MPI_T_cvar_handle_free(&control.handle);
    return is_done;
}

bool control_read_int(const char *name, int *value)
{
    return int_access(name, NULL, value);
}

bool control_write_int(const char *name, int value)
{
    int read;

    return int_access(name, &value, &read) && read == value;
}

#endif
