#include "worker/spec.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"
#include "worker/contain.h"

/* A request may wait in Slurm's queue while xbench is upgraded, so a new format only adds fields at a spec's end. */
enum { REQUEST_FORMAT = 2 };

static void commands_codec(struct codec *codec, struct commands *commands)
{
    CODEC_LENGTH(codec, commands);
    VEC_EACH (argv, commands)
        codec_strings(codec, argv);
}

static void observing_codec(struct codec *codec, struct observing_spec *observing)
{
    codec_u32(codec, &observing->mode);
    CODEC_LENGTH(codec, &observing->words);
    VEC_EACH (word, &observing->words) {
        codec_text(codec, &word->name);
        codec_hash(codec, &word->hash);
    }
    for (size_t kind = 0; kind < PART_KINDS; kind++)
        codec_hash(codec, &observing->sums.of[kind]);
    codec_strings(codec, &observing->earlier_own);
    codec_strings(codec, &observing->unseen);
    observation_codec(codec, &observing->warmup);
    codec_bool(codec, &observing->prepares);
    facts_codec(codec, &observing->earlier_writes);
    codec_bool(codec, &observing->puts_back);
    codec_hash(codec, &observing->made_as);
    codec_bool(codec, &observing->keeps_basis);
    codec_hash(codec, &observing->basis);
}

static void checkout_codec(struct codec *codec, struct spec_checkout *checkout)
{
    codec_optional_text(codec, &checkout->repository);
    codec_optional_text(codec, &checkout->object);
    codec_hash(codec, &checkout->hash);
    CODEC_LENGTH(codec, &checkout->files);
    VEC_EACH (file, &checkout->files) {
        codec_text(codec, &file->name);
        codec_u32(codec, &file->kind);
        codec_hash(codec, &file->hash);
    }
}

/* Part of format 1, which is closed. */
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
        file_stat_codec(codec, &file->stat);
        codec_hash(codec, &file->hash);
    }
    codec_strings(codec, &spec->patterns);
    codec_strings(codec, &spec->ignore);
}

static void services_codec(struct codec *codec, struct spec *spec)
{
    codec_double(codec, &spec->grace);
    codec_bool(codec, &spec->wants_port);
    CODEC_LENGTH(codec, &spec->services);
    VEC_EACH (use, &spec->services) {
        codec_u32(codec, &use->job);
        codec_text(codec, &use->name);
        codec_text(codec, &use->address);
        codec_strings(codec, &use->logs);
        codec_text(codec, &use->log_name);
        codec_value(codec, &use->failures);
    }
    struct service_spec *serve = &spec->serve;
    codec_optional_text(codec, &serve->address);
    if (!serve->address)
        return;
    codec_u32(codec, &serve->port);
    codec_bool(codec, &serve->names_port);
    codec_optional_text(codec, &serve->match);
    codec_strings(codec, &serve->ready);
    codec_strings(codec, &serve->setup);
    codec_strings(codec, &serve->reset);
    codec_strings(codec, &serve->stop);
    codec_text(codec, &serve->ready_text);
}

static void spec_codec(struct codec *codec, uint32_t format, struct spec *spec)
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
    if (format == 1) {
        spec->grace = CONTAIN_GRACE_SECONDS;
        return;
    }
    codec_optional_text(codec, &spec->uses);
    checkout_codec(codec, &spec->checkout);
    observing_codec(codec, &spec->observing);
    services_codec(codec, spec);
    file_stat_codec(codec, &spec->unchecked);
}

void request_codec(struct codec *codec, struct request *request)
{
    uint32_t format = REQUEST_FORMAT;
    codec_u32(codec, &format);
    if (format < 1 || format > REQUEST_FORMAT) {
        codec->in.failed = true;
        return;
    }
    codec_u32(codec, &request->kind);
    codec_text(codec, &request->root);
    if (request->kind == REQUEST_RUN || request->kind == REQUEST_REREAD || request->kind == REQUEST_SERVE)
        spec_codec(codec, format, &request->spec);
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

static void record_codec(struct codec *codec, struct reply *reply)
{
    struct arena scratch = {0};
    struct value value = reply->record ? record_to_value(&scratch, reply->record) : value_null();
    codec_value(codec, &value);
    arena_release(&scratch);
    if (codec->out || value.kind == VALUE_NULL)
        return;
    struct record *record = ARENA_NEW(codec->arena, struct record);
    struct error ignored;
    if (record_from_value(codec->arena, value, record, &ignored) == RECORD_WHOLE)
        reply->record = record;
    else
        *reply = (struct reply){.kind = REPLY_BROKEN, .text = "a worker answered with a record that cannot be read"};
}

void reply_codec(struct codec *codec, struct reply *reply)
{
    codec_u32(codec, &reply->kind);
    codec_optional_text(codec, &reply->text);
    codec_u32(codec, &reply->guard);
    codec_optional_text(codec, &reply->warning);
    codec_bool(codec, &reply->recovery_failed);
    codec_hash(codec, &reply->stamp);
    record_codec(codec, reply);
}

struct swap {
    struct arena *arena;
    const char *stand_in, *real;
};

/* Counts by length, since the content of a file may hold a NUL. */
static struct value swap_bytes(const struct swap *swap, const char *text, size_t len)
{
    struct buf out = {0};
    size_t width = strlen(swap->stand_in);
    for (const char *found; (found = memmem(text, len, swap->stand_in, width));) {
        size_t before = (size_t)(found - text);
        buf_add(&out, text, before);
        buf_puts(&out, swap->real);
        text += before + width;
        len -= before + width;
    }
    if (!out.data)
        return value_textn(text, len);
    buf_add(&out, text, len);
    len = out.len;
    return value_textn(buf_finish(&out, swap->arena), len);
}

static void swap_text(const struct swap *swap, const char **text)
{
    if (*text)
        *text = swap_bytes(swap, *text, strlen(*text)).text;
}

static void swap_words(const struct swap *swap, struct strings *words)
{
    *words = (struct strings){arena_copy(swap->arena, (const void *)words->items, words->len * sizeof *words->items),
                              words->len, 0};
    VEC_EACH (word, words)
        swap_text(swap, word);
}

static void swap_fields(const struct swap *swap, struct value *map)
{
    struct fields fields = {0};
    for (size_t i = 0; i < map->len; i++) {
        struct field field = map->fields[i];
        if (field.value.kind == VALUE_TEXT)
            field.value = swap_bytes(swap, field.value.text, field.value.len);
        VEC_ADD(swap->arena, &fields, field);
    }
    *map = value_map(fields.items, fields.len);
}

void spec_replace(struct spec *spec, const char *stand_in, const char *real, struct arena *arena)
{
    const struct swap swap = {arena, stand_in, real};
    struct strings *commands[] = {&spec->argv, &spec->serve.ready, &spec->serve.setup, &spec->serve.reset,
                                  &spec->serve.stop};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        swap_words(&swap, commands[i]);
    swap_fields(&swap, &spec->env);
    swap_fields(&swap, &spec->files);
}

void request_replace(struct request *request, const char *stand_in, const char *real, struct arena *arena)
{
    const struct swap swap = {arena, stand_in, real};
    spec_replace(&request->spec, stand_in, real, arena);
    swap_text(&swap, &request->spec.device);
    VEC_EACH (command, &request->spec.prepare)
        swap_words(&swap, command);
    VEC_EACH (command, &request->spec.recover)
        swap_words(&swap, command);
    VEC_EACH (guard, &request->guards) {
        swap_text(&swap, &guard->resource);
        swap_text(&swap, &guard->message);
        swap_words(&swap, &guard->argv);
    }
}

const char *spec_replace_in(const char *text, const char *stand_in, const char *real, struct arena *arena)
{
    swap_text(&(struct swap){arena, stand_in, real}, &text);
    return text;
}

uint32_t spec_port_number(struct value value)
{
    if (value.kind == VALUE_TEXT)
        value = number_type_scalar(value.text, value.len);
    return value.kind == VALUE_INT && value.integer > 0 && value.integer <= UINT16_MAX ? (uint32_t)value.integer : 0;
}

const char *spec_limit_text(struct arena *arena, double seconds, const char *ready_text)
{
    return arena_printf(arena, "%.15gs%s%s", seconds, ready_text ? " for " : "", ready_text ? ready_text : "");
}

const char *spec_kill_text(struct arena *arena, const struct rules *rules, const char *name)
{
    struct buf text = {0};
    VEC_EACH (rule, &rules->failures)
        if (rule->kill && rule->match && (!name || strcmp(rule->name, name) == 0))
            buf_printf(&text, "%s%s: %s", name ? "" : "\n", rule->name, pattern_text(rule->match));
    return buf_finish(&text, arena);
}

struct strings spec_logs(struct arena *arena, const char *dir, const char *stdout_name, const char *stderr_name)
{
    const char *const names[] = {JOB_LOG, stdout_name, stderr_name};
    struct strings logs = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = names[i] && names[i][0] != '/' ? path_resolve(arena, dir, names[i]) : NULL;
        if (path && !strings_contain(&logs, path))
            VEC_ADD(arena, &logs, path);
    }
    return logs;
}

bool spec_watches(const struct spec *spec, size_t first, const char *name)
{
    for (size_t i = first; i < spec->watched.len; i++)
        if (spec->watched.items[i].counts && text_equal(spec->watched.items[i].name, name))
            return true;
    return false;
}
