#include "worker/host.h"

#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

void host_name(struct host *host)
{
    *host = (struct host){{0}, {0}};
    gethostname(host->name, sizeof host->name - 1);
}

void host_describe(struct host *host)
{
    host_name(host);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    for (char line[256]; !host->cpu[0] && fgets(line, sizeof line, file);) {
        const char *colon = strstr(line, ": ");
        if (colon && text_starts(line, "model name"))
            (void)snprintf(host->cpu, sizeof host->cpu, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
    }
    (void)fclose(file);
}
