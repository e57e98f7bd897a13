#include "worker/contain.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct seen_process {
    pid_t pid, parent;
    unsigned long long born;
    bool alive, exiting, ignores_term, ours;
};

struct processes {
    VEC_FIELDS(struct seen_process);
};

void contain_adopt_orphans(bool adopt)
{
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)adopt);
}

/* The fields are counted as in proc(5); the second, the name, may itself hold spaces and brackets. */
static bool read_process(pid_t pid, struct seen_process *process)
{
    enum { STATE = 3, PARENT = 4, FLAGS = 9, THREADS = 20, BORN = 22, IGNORED = 33, FLAG_EXITING = 4 };
    char path[32], line[1024];
    (void)snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t len = read(fd, line, sizeof line - 1);
    close(fd);
    line[len > 0 ? len : 0] = '\0';
    *process = (struct seen_process){.pid = pid};
    const char *at = strrchr(line, ')');
    for (int field = STATE; field <= IGNORED && at && (at = strchr(at, ' ')); field++) {
        unsigned long long number = strtoull(++at, NULL, 10);
        if (field == STATE)
            process->alive = *at != 'Z';
        else if (field == PARENT)
            process->parent = (pid_t)number;
        else if (field == FLAGS)
            process->exiting = number & FLAG_EXITING;
        else if (field == THREADS)
            process->alive |= number > 1;
        else if (field == BORN)
            process->born = number;
        else if (field == IGNORED)
            process->ignores_term = number & 1U << (SIGTERM - 1);
    }
    return at != NULL;
}

/* Another process may never wait for its dead child, so only a zombie of this one's counts. */
static bool has_exiting_below(pid_t parent)
{
    char path[64], word[16];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/children", parent, parent);
    FILE *children = fopen(path, "re");
    bool found = false;
    while (children && !found && fscanf(children, "%15s", word) == 1) {
        struct seen_process child;
        found = read_process((pid_t)strtol(word, NULL, 10), &child) &&
                ((child.exiting && (child.alive || parent == getpid())) || has_exiting_below(child.pid));
    }
    if (children)
        (void)fclose(children);
    return found;
}

bool contain_has_exiting(void)
{
    return has_exiting_below(getpid());
}

static int compare_pids(const void *a, const void *b)
{
    return ((const struct seen_process *)a)->pid - ((const struct seen_process *)b)->pid;
}

static struct processes list_processes(void)
{
    struct processes all = {0};
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct seen_process process;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && read_process(pid, &process))
            VEC_PUSH(&all, process);
    }
    if (folder)
        closedir(folder);
    VEC_SORT(&all, compare_pids);
    return all;
}

static bool holds(const struct pids *pids, pid_t pid)
{
    for (size_t i = 0; pids && i < pids->len; i++)
        if (pids->items[i] == pid)
            return true;
    return false;
}

/* A parent that is younger than its child is another process with the same number. */
static void find_ours(struct processes *all, const struct pids *spared)
{
    pid_t self = getpid();
    for (bool grew = true; grew;) {
        grew = false;
        VEC_EACH (process, all) {
            const struct seen_process *parent = bsearch(&(struct seen_process){.pid = process->parent}, all->items,
                                                        all->len, sizeof *parent, compare_pids);
            bool ours = process->parent == self ? !holds(spared, process->pid)
                                                : parent && parent->ours && parent->born <= process->born;
            grew |= ours && !process->ours;
            process->ours |= ours;
        }
    }
}

/* Pins the process and checks its birth, so that a number which has passed to a stranger gets no signal. */
static void send_signal(const struct seen_process *process, int number)
{
    int handle = (int)syscall(SYS_pidfd_open, process->pid, 0);
    struct seen_process now;
    if (read_process(process->pid, &now) && now.born == process->born &&
        (handle < 0 || (syscall(SYS_pidfd_send_signal, handle, number, NULL, 0) != 0 && errno != ESRCH)))
        kill(process->pid, number);
    if (handle >= 0)
        close(handle);
}

size_t contain_signal(int number, const struct pids *spared, struct pids *done)
{
    struct processes all = list_processes();
    find_ours(&all, spared);
    size_t alive = 0;
    VEC_EACH (process, &all) {
        alive += process->ours && process->alive;
        if (!process->ours || !process->alive || holds(done, process->pid))
            continue;
        send_signal(process, number);
        /* A stopped process would never see a TERM. */
        if (number == SIGTERM)
            send_signal(process, SIGCONT);
        if (done && !(number && process->ignores_term))
            VEC_PUSH(done, process->pid);
    }
    VEC_RELEASE(&all);
    return alive;
}

/* A child keeps its number until it is waited for, so the signal cannot reach a stranger. */
void contain_signal_hidden(int number, struct pids *done)
{
    enum { MOST_PIDS = 4 * 1024 * 1024 };
    pid_t self = getpid();
    for (pid_t pid = (self + 1) % MOST_PIDS; pid != self; pid = (pid + 1) % MOST_PIDS) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || holds(done, pid))
            continue;
        kill(pid, number);
        if (done)
            VEC_PUSH(done, pid);
        return;
    }
}
