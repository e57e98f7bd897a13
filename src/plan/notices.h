/* Warnings about what was observed and makes nothing stale, though it may matter. Most are given once for a target. */
#pragma once

#include "plan/observed.h"

/* Says that the file does not count for the job, since others change it. */
void notice_scratch(struct plan *plan, uint32_t job, uint32_t file);
/* For a file that several jobs changed: warns if it is a symbolic link, which nothing can put back. */
void notice_shared_link(struct plan *plan, const struct write *write);
/* Warns that the reader may get another job's version of the file. `how` follows its target's name. */
void notice_other_build(struct plan *plan, uint32_t reader, const struct write *write, const char *how);

/* The file is a new subfolder of a folder that the job listed. */
void notice_first_folder(const struct judging *judging, uint32_t file);
/* The job changes this source before it uses it. */
void notice_edited(const struct judging *judging, uint32_t file);
/* The job used this file of a report's. */
void notice_report(const struct judging *judging, uint32_t file);

/* These look for their cause themselves. */
void notice_reports(const struct judging *judging);
void notice_own_word(const struct judging *judging);
void notice_working_tree(const struct judging *judging);
void notice_variables(const struct judging *judging, const struct fact_set *set);
void notice_idle_builds(const struct judging *judging, const struct facts *facts);
