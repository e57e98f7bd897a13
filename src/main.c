#include "base/text.h"
#include "cli/cli.h"
#include "run/signals.h"
#include "slurm/node.h"
#include "worker/worker.h"

#if defined(__SANITIZE_ADDRESS__)
#define LOOKS_FOR_LEAKS true
#elif defined(__has_feature)
#define LOOKS_FOR_LEAKS __has_feature(address_sanitizer)
#else
#define LOOKS_FOR_LEAKS false
#endif

int main(int argc, char **argv)
{
    if (argc == 2 && text_equal(argv[1], WORKER_OPTION))
        return worker_main();
    if (argc == 4 && text_equal(argv[1], NODE_OPTION))
        return node_main(argv[2], argv[3]);
    struct arena arena = {0};
    int status = cli_main(&arena, argc, argv);
    /* Freeing a large graph piece by piece would be a good part of a run that has nothing to do. */
    if (LOOKS_FOR_LEAKS)
        arena_release(&arena);
    signals_die();
    return status;
}
