/* The table `history`: the `cells` of every kept run. */
#pragma once

#include "report/reports.h"

history_source history_all_runs;
