#include "benchmarks/cell/method.h"

const char *const datatype_names[] = { "double", "float", "int", "int64", NULL };
const char *const operation_names[] = { "sum", "max", "min", NULL };
const char *const start_names[] = { "barrier", "clock", NULL };

struct method method_honoured(struct method wanted, unsigned honours)
{
    return (struct method){
        .datatype = honours & HONOURS_ARITHMETIC ? wanted.datatype : DATATYPE_DOUBLE,
        .operation = honours & HONOURS_ARITHMETIC ? wanted.operation : OPERATION_SUM,
        .start = honours & HONOURS_LOOP ? wanted.start : START_BARRIER,
        .is_in_place = wanted.is_in_place && honours & HONOURS_IN_PLACE,
        .rotates_root = wanted.rotates_root && honours & HONOURS_ROOT,
        .is_cold = wanted.is_cold && honours & HONOURS_LOOP,
        .is_uneven = wanted.is_uneven && honours & HONOURS_UNEVEN,
    };
}

static void parameter_add(struct method_parameters *parameters, const char *name, const char *value,
                          const char *option)
{
    parameters->items[parameters->count++] = (struct method_parameter){ name, value, option };
}

struct method_parameters method_parameters(const struct method *method)
{
    struct method_parameters parameters = { 0 };

    if (method->datatype != DATATYPE_DOUBLE)
        parameter_add(&parameters, "datatype", datatype_names[method->datatype], "--datatype");
    if (method->operation != OPERATION_SUM)
        parameter_add(&parameters, "operation", operation_names[method->operation], "--operation");
    if (method->is_in_place)
        parameter_add(&parameters, "input", "in-place", "--in-place");
    if (method->rotates_root)
        parameter_add(&parameters, "root", "rotating", "--rotate-root");
    if (method->is_uneven)
        parameter_add(&parameters, "counts", "uneven", "--uneven");
    if (method->is_cold)
        parameter_add(&parameters, "cache", "cold", "--cold");
    if (method->start != START_BARRIER)
        parameter_add(&parameters, "start", start_names[method->start], "--start");
    return parameters;
}
