/* The `compare` step: each sample is divided by the baseline's sample of the same pair, and the ratios are summed up.
 */
#pragma once

#include "report/evaluation.h"

bool compare_apply(const struct task *task, struct sheet *sheet);
