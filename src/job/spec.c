#include "worker/spec.h"

#include "base/path.h"
#include "store/store.h"

enum { REQUEST_FORMAT = 1 };

static void commands_codec(struct codec *codec, struct commands *commands)
{
    CODEC_LENGTH(codec, commands);
    VEC_EACH (argv, commands)
        codec_strings(codec, argv);
}

static void run_part_codec(struct codec *codec, struct spec *spec)
{
    codec_optional_text(codec, &spec->program);
    codec_strings(codec, &spec->argv);
    codec_text(codec, &spec->cwd);
    codec_value(codec, &spec->env);
    codec_value(codec, &spec->files);
    codec_optional_text(codec, &spec->stdin_path);
    codec_optional_text(codec, &spec->stdout_name);
    codec_optional_text(codec, &spec->stderr_name);
    codec_optional_text(codec, &spec->depfile);
    codec_u32(codec, &spec->warmup);
    CODEC_LENGTH(codec, &spec->watched);
    VEC_EACH (file, &spec->watched) {
        codec_text(codec, &file->name);
        codec_bool(codec, &file->counts);
        codec_bool(codec, &file->settled);
        mark_codec(codec, &file->mark);
        codec_hash(codec, &file->hash);
    }
    codec_strings(codec, &spec->patterns);
    codec_strings(codec, &spec->ignore);
}

static void spec_codec(struct codec *codec, struct spec *spec)
{
    codec_text(codec, &spec->output);
    codec_text(codec, &spec->name);
    codec_text(codec, &spec->cell);
    codec_text(codec, &spec->target);
    run_part_codec(codec, spec);
    codec_value(codec, &spec->read_source);
    codec_value(codec, &spec->bindings);
    codec_value(codec, &spec->lets);
    codec_strings(codec, &spec->outputs);
    codec_bool(codec, &spec->has_outputs);
    codec_bool(codec, &spec->reads_other_jobs);
    codec_value(codec, &spec->same_as);
    codec_double(codec, &spec->timeout);
    codec_double(codec, &spec->stall);
    commands_codec(codec, &spec->prepare);
    commands_codec(codec, &spec->recover);
    codec_hash(codec, &spec->command_key);
    codec_hash(codec, &spec->run_key);
    codec_hash(codec, &spec->read_key);
    codec_fixed(codec, &spec->pair);
    codec_value(codec, &spec->parts);
    codec_optional_text(codec, &spec->device);
    codec_optional_text(codec, &spec->commit);
    codec_bool(codec, &spec->dirty);
}

void request_codec(struct codec *codec, struct request *request)
{
    uint32_t format = REQUEST_FORMAT;
    codec_u32(codec, &format);
    if (format != REQUEST_FORMAT) {
        codec->in.failed = true;
        return;
    }
    codec_u32(codec, &request->kind);
    codec_text(codec, &request->root);
    if (request->kind == REQUEST_RUN || request->kind == REQUEST_REREAD)
        spec_codec(codec, &request->spec);
    CODEC_LENGTH(codec, &request->guards);
    VEC_EACH (guard, &request->guards) {
        codec_text(codec, &guard->resource);
        codec_strings(codec, &guard->argv);
        codec_optional_text(codec, &guard->busy);
        codec_optional_text(codec, &guard->message);
        codec_bool(codec, &guard->after);
        codec_double(codec, &guard->wait);
    }
    codec_strings(codec, &request->stamp);
}

void reply_codec(struct codec *codec, struct reply *reply)
{
    codec_u32(codec, &reply->kind);
    codec_optional_text(codec, &reply->text);
    codec_u32(codec, &reply->guard);
    codec_optional_text(codec, &reply->warning);
    codec_bool(codec, &reply->recovery_failed);
    codec_hash(codec, &reply->stamp);
    codec_value(codec, &reply->record);
}

const char *spec_limit_text(struct arena *arena, double seconds)
{
    return arena_printf(arena, "%.15gs", seconds);
}

const char *spec_kill_text(struct arena *arena, const struct read_plan *plan, const char *name)
{
    struct buf text = {0};
    VEC_EACH (rule, &plan->rules)
        if (rule->kill && rule->match && (!name || strcmp(rule->name, name) == 0))
            buf_printf(&text, "%s%s: %s", name ? "" : "\n", rule->name, pattern_text(rule->match));
    return buf_finish(&text, arena);
}

struct strings spec_logs(struct arena *arena, const char *dir, const char *stdout_name, const char *stderr_name)
{
    const char *const names[] = {JOB_LOG, stdout_name, stderr_name};
    struct strings logs = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = names[i] ? path_resolve(arena, dir, names[i]) : NULL;
        if (path && !strings_contain(&logs, path))
            VEC_ADD(arena, &logs, path);
    }
    return logs;
}
