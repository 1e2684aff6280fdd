#include "benchmarks/algorithms/control.h"

#include "benchmarks/ranks/team.h"
#include "common/memory.h"

#include <assert.h>
#include <stdlib.h>

#if IS_SIMULATED
/* The simulator does not declare MPI_T. With these, it is a library that has no variables. */
typedef int MPI_T_enum, MPI_T_cvar_handle;
enum { MPI_T_ENUM_NULL, MPI_T_BIND_NO_OBJECT };
#define MPI_T_init_thread(...) MPI_ERR_OTHER
#define MPI_T_finalize() MPI_ERR_OTHER
#define MPI_T_cvar_get_num(...) MPI_ERR_OTHER
#define MPI_T_cvar_get_index(...) MPI_ERR_OTHER
#define MPI_T_cvar_get_info(...) MPI_ERR_OTHER
#define MPI_T_cvar_handle_alloc(...) MPI_ERR_OTHER
#define MPI_T_cvar_handle_free(...) MPI_ERR_OTHER
#define MPI_T_cvar_read(...) MPI_ERR_OTHER
#define MPI_T_cvar_write(...) MPI_ERR_OTHER
#define MPI_T_enum_get_info(...) MPI_ERR_OTHER
#define MPI_T_enum_get_item(...) MPI_ERR_OTHER
#endif

enum { NAME_BYTES = 256 };

/* What control_override() has replaced. Like the variables themselves, it belongs to the process. */
static struct {
    char *name;
    int value;
} overridden[5];
static size_t overridden_count;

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

/* Either text may be NULL. For the description, it then finds the room that one needs. */
static bool control_describe(struct control *control, char *name, char *description)
{
    int name_bytes = name ? NAME_BYTES : 0, verbosity, scope;

    return MPI_T_cvar_get_info(control->index, name, &name_bytes, &verbosity, &control->type, &control->names,
                               description, &control->description_bytes, &control->binding,
                               &scope) == MPI_SUCCESS;
}

static bool control_find(const char *name, struct control *control)
{
    *control = (struct control){ 0 };
    return MPI_T_cvar_get_index(name, &control->index) == MPI_SUCCESS &&
           control_describe(control, NULL, NULL);
}

static bool control_open(const char *name, struct control *control)
{
    return control_find(name, control) && control->binding == MPI_T_BIND_NO_OBJECT &&
           MPI_T_cvar_handle_alloc(control->index, NULL, &control->handle, &control->count) == MPI_SUCCESS;
}

void control_list(struct strlist *names)
{
    char name[NAME_BYTES];
    int count = 0;

    MPI_T_cvar_get_num(&count);
    for (int index = 0; index < count; index++)
        if (control_describe(&(struct control){ .index = index }, name, NULL))
            strlist_add(names, name);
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
    control_describe(&control, NULL, description);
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

bool control_is(const char *name, const char *text)
{
    char *own = control_text(name);
    const bool is = same_text(own, text);

    free(own);
    return is;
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

bool control_write(const char *name, int value)
{
    int read;

    return int_access(name, &value, &read) && read == value;
}

bool control_override(const char *name, int value)
{
    assert(overridden_count < COUNT_OF(overridden));
    if (!int_access(name, NULL, &overridden[overridden_count].value))
        return false;
    overridden[overridden_count++].name = xstrdup(name);
    return control_write(name, value);
}

void controls_restore(void)
{
    while (overridden_count) {
        overridden_count--;
        control_write(overridden[overridden_count].name, overridden[overridden_count].value);
        free(overridden[overridden_count].name);
    }
}
