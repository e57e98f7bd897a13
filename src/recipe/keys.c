#include "recipe/keys.h"

const struct key_doc recipe_top_keys[] = {
    {"xbench", "the version of the recipe language: 1"},
    {"description", "what the recipe is for, shown by --help and in reports"},
    {"include", "recipes to merge under this one, relative to it"},
    {"root", "the folder that commands run in, relative to the recipe"},
    {"output", "the output folder, relative to the root"},
    {"jobs", "how many jobs run at once, or auto"},
    {"executor", "where jobs run: local or slurm"},
    {"params", "values that the command line can set"},
    {"axes", "what the sweep varies"},
    {"let", "named values, evaluated where they are used"},
    {"where", "a condition that a cell must meet"},
    {"search", "choose the cells to try from the results so far"},
    {"cell", "the template of a cell's name"},
    {"targets", "what to run in each cell"},
    {"defaults", "keys for every target"},
    {"default", "the targets to make when none is named"},
    {"failures", "rules that give a failed job its status"},
    {"resources", "devices and other things that jobs share"},
    {"reports", "tables and files made from the results"},
    {"keep", "how many earlier passes to keep for each command of a job"},
    {"failure_exit", "the exit status when a job or a check fails"},
    {NULL, NULL},
};

const struct key_doc recipe_param_keys[] = {
    {"default", "its value unless the command line sets one"},
    {"required", "the command line must set it"},
    {"type", "path, text, integer, number, boolean or list; a path is made absolute"},
    {"keyed", "false: changing it runs nothing again"},
    {"min", "the least value allowed"},
    {"max", "the greatest value allowed"},
    {"choices", "the values allowed"},
    {"flag", "its long option, without the dashes"},
    {"help", "a line for --help"},
    {NULL, NULL},
};

const struct key_doc recipe_axis_keys[] = {
    {"values", "a list, a range such as 1..8, or an expression"},
    {"cases", "named sets of fields, in place of values"},
    {"defaults", "fields for every case"},
    {"min", "the least value allowed"},
    {"max", "the greatest value allowed"},
    {"choices", "the values allowed"},
    {"flag", "its long option, without the dashes"},
    {"help", "a line for --help"},
    {NULL, NULL},
};

const struct key_doc recipe_target_keys[] = {
    {"description", "what the target does, shown by --help"},
    {"axes", "the axes that it varies over; all, unless given"},
    {"where", "a condition that its cells must meet"},
    {"let", "named values of its own"},
    {"cell", "the template of its cells' names"},
    {"needs", "targets that must pass first"},
    {"partial", "when gathering, use the jobs that passed"},
    {"best", "have jobs only in the cells with the best results"},
    {"repeat", "how many jobs each cell has: a count, or as many as `within` takes"},
    {"warmup", "how many unrecorded runs come first"},
    {"paired", "the axis whose jobs run back to back"},
    {"run", "a command, started without a shell"},
    {"shell", "a script for bash"},
    {"checkout", "a git revision whose files are put in $dir/tree first; . is the working tree"},
    {"cwd", "the folder that the command runs in"},
    {"env", "variables to set; null unsets one"},
    {"files", "files to write into the job's folder first"},
    {"stdin", "a file to read as standard input"},
    {"stdout", "a file in the job's folder for standard output, or /dev/null"},
    {"stderr", "a file in the job's folder for standard error, or /dev/null"},
    {"timeout", "the longest that a job may run"},
    {"stall", "the longest that a job may go without output"},
    {"grace", "how long its processes have between TERM and KILL"},
    {"serve", "it is a server, which stays up for the jobs that need it"},
    {"uses", "resources that a job holds: a list, or name: amount"},
    {"exclusive", "no other job runs meanwhile"},
    {"stream", "copy the job's output to the terminal"},
    {"slurm", "long options for sbatch"},
    {"local", "never submit it to Slurm"},
    {"observe", "false: count only the files that the recipe names, not all that the command is seen to read"},
    {"inputs", "files, folders and globs that it reads"},
    {"depfile", "a file in which the command lists what it read"},
    {"stamps", "commands whose output counts as an input"},
    {"ignore", "paths and globs that never count as inputs"},
    {"always", "run it in every run"},
    {"outputs", "files, folders and globs that must exist afterwards"},
    {"publish", "files to link into the cell's folder or the output folder"},
    {"returncodes", "the exit statuses that may pass, or any"},
    {"expect", "patterns that must occur in the output"},
    {"reject", "patterns that must not occur in the output"},
    {"failures", "rules to try before those of the top level"},
    {"extract", "named values to read from the result"},
    {"rows", "a table to read from the result"},
    {"same_as", "a target whose outputs must be the same, byte for byte"},
    {"check", "conditions that the result must meet"},
    {NULL, NULL},
};

const struct key_doc recipe_serve_keys[] = {
    {"ready", "how to tell that it is ready; unless given, its port accepts a connection"},
    {"setup", "a command to run after each start, before any client"},
    {"reset", "a command to run between two clients"},
    {"stop", "a command that ends it, before the signals"},
    {"clients", "how many clients may run at once"},
    {NULL, NULL},
};

const struct key_doc recipe_ready_keys[] = {
    {"match", "a pattern for a line of its output"},
    {"run", "a command, tried until it exits with 0"},
    {NULL, NULL},
};

const struct key_doc recipe_checkout_keys[] = {
    {"rev", "the revision"},
    {"repo", "a folder of the repository; the root, unless given"},
    {NULL, NULL},
};

const struct key_doc recipe_publish_keys[] = {
    {"file", "a file in the job's folder"},
    {"as", "its name, relative to the output folder"},
    {NULL, NULL},
};

const struct key_doc recipe_resource_keys[] = {
    {"count", "how many there are"},
    {"devices", "their names, or auto for those that the variable in env lists"},
    {"env", "the variable that tells a job its devices"},
    {"lock", "a file to lock while a job holds it"},
    {"guard", "a command that says whether someone else is using it"},
    {"prepare", "a command to run before each job"},
    {"recover", "a command to run after a job that had to be ended"},
    {NULL, NULL},
};

const struct key_doc recipe_guard_keys[] = {
    {"run", "the command"},
    {"busy", "a pattern for the output that means it is in use; any output, unless given"},
    {"wait", "how long to keep asking"},
    {"after", "ask again when the job ends"},
    {"message", "the reason to show when it is busy"},
    {NULL, NULL},
};
