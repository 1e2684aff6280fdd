/* Open MPI's components and parameters, as ompi_info lists them for a default launch. That takes in the
 * site's configuration files. Parameters are named without OMPI_MCA_. */
#ifndef TUNER_MPI_OPENMPI_INFO_H
#define TUNER_MPI_OPENMPI_INFO_H

#include "tuner/mpi/family.h"

struct openmpi_info;

/* It lasts until another library or environment is asked about. It lists nothing if this very release has no
 * working ompi_info. */
const struct openmpi_info *openmpi_info_get(const struct mpi_library *library);
/* Of a field such as "value", "type" or "status". NULL if it is not listed. */
const char *openmpi_info_field(const struct openmpi_info *info, const char *parameter, const char *field);
/* The value once `recipe`, which may be NULL, is applied. NULL if there is none. */
const char *openmpi_info_value(const struct openmpi_info *info, const struct recipe *recipe,
                               const char *parameter);
/* The same for a parameter of type int, such as a priority. */
long openmpi_info_number(const struct openmpi_info *info, const struct recipe *recipe, const char *parameter,
                         long fallback);
/* The name among the parameter's enumerated values that `value` spells or numbers, or NULL. Sets `number`. */
const char *openmpi_info_choice(const struct openmpi_info *info, const char *parameter, const char *value,
                                int *number);
/* With a NULL `component`, whether the framework has any. */
bool openmpi_info_has_component(const struct openmpi_info *info, const char *framework,
                                const char *component);
/* Adds the parameters that match a shell pattern. */
void openmpi_info_match(const struct openmpi_info *info, const char *pattern, struct strlist *parameters);
/* As Open MPI reads a switch. NULL is off. */
bool openmpi_is_on(const char *value);

#endif
