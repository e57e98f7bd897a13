#include "store/status.h"

const char status_names[STATUS_OWN][sizeof "mismatch"] = {
    [STATUS_PASS] = "pass",         [STATUS_FAILED] = "failed",   [STATUS_TIMEOUT] = "timeout",
    [STATUS_MISMATCH] = "mismatch", [STATUS_SKIPPED] = "skipped", [STATUS_BLOCKED] = "blocked",
    [STATUS_PENDING] = "pending",
};

enum status status_of(const char *name)
{
    enum status status = STATUS_PASS;
    while (status < STATUS_OWN && !status_is(name, status))
        status++;
    return status;
}

bool status_is_failure(const char *name)
{
    enum status status = status_of(name);
    return status == STATUS_FAILED || status == STATUS_TIMEOUT || status == STATUS_MISMATCH || status == STATUS_OWN;
}
