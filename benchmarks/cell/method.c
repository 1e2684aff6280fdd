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

struct method_parameters method_parameters(const struct method *method)
{
    const struct method_parameter all[MOST_METHOD_PARAMETERS] = {
        { "datatype", method->datatype ? datatype_names[method->datatype] : NULL, "--datatype" },
        { "operation", method->operation ? operation_names[method->operation] : NULL, "--operation" },
        { "input", method->is_in_place ? "in-place" : NULL, "--in-place" },
        { "root", method->rotates_root ? "rotating" : NULL, "--rotate-root" },
        { "counts", method->is_uneven ? "uneven" : NULL, "--uneven" },
        { "cache", method->is_cold ? "cold" : NULL, "--cold" },
        { "start", method->start ? start_names[method->start] : NULL, "--start" },
    };
    struct method_parameters parameters = { 0 };

    for (size_t i = 0; i < MOST_METHOD_PARAMETERS; i++)
        if (all[i].value)
            parameters.items[parameters.count++] = all[i];
    return parameters;
}
