#include "common/overwrite.h"

#include "common/file.h"
#include "common/memory.h"

#include <regex.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPENING_BYTES = 4096 };

#define BLANKS "[[:space:]]*"

static const struct {
    const char *name, *opening;
} kinds[] = {
    [OWN_PAGE] = { "report", "^<!DOCTYPE html>.*(<meta name=\"generator\" content=\"mpituner\">|"
                             /* of 0.1.0 */ "<title>MPI [a-z ]+</title>" BLANKS "<style>" BLANKS ":root)" },
    [OWN_CHART] = { "chart", "^<svg [^>]*class=\"plot\".*[.]plot[{]--paper:" },
    [OWN_PROFILE] = { "profile", "^[{]" BLANKS "\"format\":" BLANKS "[0-9]+," BLANKS "\"mpituner\":" },
    [OWN_RECORDS] = { "benchmark output",
                      "^[{]\"type\":\"run\",\"format\":[0-9]+,\"version\":"
                      "|^benchmark,bytes,median_us,mb_per_s,parameters,algorithm,status," },
    [OWN_PROGRESS] = { "progress file", "^([^\n]{126} \n){1,2}$" },
    [OWN_JOB_SCRIPT] = { "job script", "^#!/bin/bash[^\n]*\n#[^\n]*(--job-name=|-[NJ] )mpituner" },
};

bool file_is_own(const char *path, enum own_kind kind)
{
    struct stat status;
    FILE *in = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char opening[OPENING_BYTES + 1];
    regex_t pattern;

    if (!in)
        return false;
    opening[fread(opening, 1, OPENING_BYTES, in)] = '\0';
    fclose(in);
    if (regcomp(&pattern, kinds[kind].opening, REG_EXTENDED | REG_NOSUB))
        return false;
    const bool is_own = !regexec(&pattern, opening + byte_order_mark_length(opening), 0, NULL, 0);
    regfree(&pattern);
    return is_own;
}

bool file_is_our_stream(const char *path)
{
    struct stat named, stream;

    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (!stat(path, &named) && !fstat(fd, &stream) && named.st_dev == stream.st_dev &&
            named.st_ino == stream.st_ino)
            return true;
    return false;
}

int overwrite_check(const char *path, enum own_kind kind, struct error *err)
{
    struct stat status;

    if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size || file_is_own(path, kind))
        return 0;
    return fail_input(err,
                      "will not overwrite %s, which is no %s of mpituner's; remove it, or write elsewhere",
                      path, kinds[kind].name);
}

int replacement_check(const char *path, enum own_kind kind, struct error *err)
{
    return file_check_replaceable(path, err) ? -1 : overwrite_check(path, kind, err);
}
