/* Whether the files outside $dir that a job's result was read from are that job's own. */
#pragma once

#include "worker/job_files.h"

enum result_file {
    RESULT_FILE_KNOWN,    /* an input, an output or another job's file: nothing to ask */
    RESULT_FILE_UNREAD,   /* absent, or no file that can be read */
    RESULT_FILE_WRITTEN,  /* by this job */
    RESULT_FILE_OLD,      /* it was there before, and no job of this target is known to write it */
    RESULT_FILE_LEFTOVER, /* it was there before, from a job of this target */
};

/* For a job that has just run, after its result was read. Notes a file that it wrote, in the record and the store. */
bool result_file_check(struct job_files *job, const char *path, enum result_file *kind, struct error *error);
