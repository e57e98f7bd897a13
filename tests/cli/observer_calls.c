/* Does what a preloaded library is most likely to break, and prints what came of it. The first argument chooses. */

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, FILES = 400, FORKS = 30, SMALL_STACK = 16 * 1024 };

static void look_for_many(const char *prefix, int count)
{
    char name[64];
    for (int i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "%s/%d", prefix, i);
        close(open(name, O_RDONLY));
    }
}

static void *read_files(void *unused)
{
    look_for_many("many", FILES);
    return unused;
}

static int status_of(pid_t child)
{
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static void threads(void)
{
    pthread_t all[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&all[i], NULL, read_files, NULL);
    for (int i = 0; i < THREADS; i++)
        printf("%d\n", pthread_join(all[i], NULL));
}

static volatile sig_atomic_t forks, failures;

static void fork_and_read(int number)
{
    int saved = errno;
    pid_t child = forks < FORKS ? _Fork() : -number;
    if (child == 0)
        _exit(open("in-handler", O_RDONLY) < 0);
    if (child > 0) {
        failures += status_of(child) != 0;
        forks++;
    }
    errno = saved;
}

/* The signals come while the library is at work, and their handler has a small stack. */
static void signals(void)
{
    static char stack[SMALL_STACK];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = fork_and_read, .sa_flags = SA_ONSTACK}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    while (forks < FORKS)
        look_for_many("many", FILES);
    printf("%d failures\n", (int)failures);
}

/* The child shares the parent's memory, and not its folder. */
static void after_vfork(void)
{
    pid_t child = vfork(); /* NOLINT(*.vfork,bugprone-unsafe-functions,cert-msc*) */
    if (child == 0) {
        if (chdir("many") == 0) /* NOLINT(clang-analyzer-unix.Vfork) */
            execlp("cat", "cat", "1", (char *)NULL);
        _exit(1);
    }
    printf("%d %d\n", status_of(child), open("after-vfork", O_RDONLY));
}

static void descriptors(void)
{
    closefrom(3);
    close(0);
    int first = open("many/1", O_RDONLY), second = open("many/2", O_RDONLY);
    look_for_many("absent", 20000);
    printf("%d %d %d\n", first, second, dup(1));
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){5, 5});
    int none = open("many/3", O_RDONLY);
    printf("%d %d\n", none, errno);
}

static void errors(void)
{
    struct stat status;
    char *volatile null = NULL;
    (void)dlopen("libnone.so", RTLD_NOW);
    errno = EDOM;
    int found = stat("many/1", &status), kept = errno;
    printf("%d %d %s\n", found, kept, dlerror());
    long failed = syscall(SYS_statx, AT_FDCWD, null, 0, 0, null);
    printf("%ld %d\n", failed, errno);
    failed = execl("many/1", "1", null);
    printf("%ld %d\n", failed, errno);
    fchmod(open("made", O_WRONLY | O_CREAT | O_EXCL, 0600), 0640);
    printf("%d %o\n", stat("made", &status), (unsigned)status.st_mode);
    unlink("made");
}

/* Each call has a file of its own name. */
static void entries(void)
{
    struct stat status;
    struct statx more;
    glob_t matches;
    int folder = open("calls", O_RDONLY | O_DIRECTORY);
    char *const no_variables[] = {NULL}, word[] = "cat", file[] = "calls/posix_spawn";
    pid_t child = 0;
    /* NOLINTBEGIN(clang-analyzer-*): the files stay open until the exit. */
    printf("%d\n", openat(folder, "openat", O_RDONLY) > 0 && fopen("calls/fopen", "r") &&
                       freopen("calls/freopen", "r", stdin) && fstatat(folder, "fstatat", &status, 0) == 0 &&
                       lstat("calls/lstat", &status) == 0 && statx(folder, "statx", 0, 0, &more) == 0 &&
                       access("calls/access", R_OK) == 0 && realpath("calls/realpath", NULL) &&
                       syscall(SYS_openat, folder, "syscall", O_RDONLY) > 0 &&
                       glob("globbed/*.txt", 0, NULL, &matches) == 0 && fopen(matches.gl_pathv[0], "r") &&
                       system("cat calls/system") == 0 &&            /* NOLINT(cert-env33-c) */
                       pclose(popen("cat calls/popen", "w")) == 0 && /* NOLINT(cert-env33-c) */
                       posix_spawnp(&child, word, NULL, NULL, (char *[]){word, file, NULL}, no_variables) == 0 &&
                       status_of(child) == 0);
    /* NOLINTEND(clang-analyzer-*) */
    (void)fflush(stdout);
    execle("/bin/cat", "cat", "calls/execle", (char *)NULL, no_variables);
}

static void too_many(void)
{
    look_for_many("/nowhere", 110 * 1000);
}

/* Each path is new, so that the library is mostly adding entries. */
static void forever(void)
{
    char prefix[32];
    (void)snprintf(prefix, sizeof prefix, "/nowhere/%d", (int)getpid());
    look_for_many(prefix, 20 * 1000);
    pause();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"threads", threads}, {"signals", signals}, {"vfork", after_vfork}, {"descriptors", descriptors},
                 {"errors", errors},   {"entries", entries}, {"too-many", too_many}, {"forever", forever}};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
