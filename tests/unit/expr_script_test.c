/* Scripts, run by the real bash in a scratch folder. */
#include "unit.h"

#include "base/file.h"
#include "base/text.h"
#include "expr_fixture.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

/* If bash took one of these for more than text, it would make the file "acted" or print something else. */
static const char *const awkward[] = {
    "a b",
    "",
    "'",
    "\"",
    "\\",
    "a\\",
    "\\\n",
    "$(>acted)",
    "`>acted`",
    "';>acted;'",
    "\";>acted;\"",
    "\n>acted\n",
    "a[$(>acted)]",
    "$HOME",
    "*",
    "~",
    "{a,b}",
    "1..3",
    "#",
    ")",
    "}",
    "!x",
    "-n",
    "2",
    "if",
    "EOF",
    "a=b",
    "\t\x01\x7f\xff",
    "é",
};

static const char *make_script(struct fixture *fixture, const char *text, const char *value)
{
    struct field fields[] = {{"v", value_text(value)}};
    struct value names = fixture->names, script;
    fixture->names = value ? value_map(fields, 1) : names;
    bool ok = fixture_eval(fixture, expr_compile_script, fixture_text(fixture, text, strlen(text)), &script);
    fixture->names = names;
    return ok ? script.text : NULL;
}

/* Gives the standard output. */
static const char *run_bash(struct scratch *scratch, struct fixture *fixture, const char *script)
{
    const char *path = scratch_write(scratch, "script", script), *output = scratch_path(scratch, "output");
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        dup2(open("/dev/null", O_RDWR), STDIN_FILENO);
        dup2(open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
        dup2(STDIN_FILENO, STDERR_FILENO);
        if (chdir(scratch_root(scratch)) == 0)
            execlp("bash", "bash", path, (char *)NULL);
        _exit(127);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    struct buf text = {0};
    assert_true(file_read(output, SIZE_MAX, &text, &fixture->error));
    return buf_finish(&text, &fixture->arena);
}

/* Each script prints <VALUE>. Gives the number of values that it refused. */
static size_t check_literal(struct scratch *scratch, const char *text)
{
    struct fixture fixture;
    struct buf wanted = {0};
    size_t refused = 0;
    fixture_start(&fixture);
    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        const char *script = make_script(&fixture, text, awkward[i]);
        refused += !script;
        buf_printf(&fixture.log, "%s\n", script ? script : "");
        if (script)
            buf_printf(&wanted, "<%s>", awkward[i]);
    }
    const char *got = run_bash(scratch, &fixture, fixture.log.data);
    if (!text_equal(got, buf_text(&wanted)) || file_exists(scratch_path(scratch, "acted")))
        fail_msg("%s printed %s", text, got);
    buf_release(&wanted);
    fixture_end(&fixture);
    return refused;
}

static void values_stay_literal(void **state)
{
    static const char *const scripts[] = {
        "printf '<%s>' $v",
        "printf %s '<$v>'",
        "printf %s \"<$v>\"",
        "printf %s $'\\x3c$v\\x3e'",
        "printf %s \\<$v\\>",
        "printf '<%s>' $v>&1",
        "a=; printf '<%s>' $$a$v",
        "a=; printf %s \"<$$a$v>\"",
        "a=$v; printf '<%s>' \"$$a\"",
        "a=($v); printf '<%s>' \"$${a[0]}\"",
        "printf %s \"$(printf '<%s>' $v)\"",
        "printf %s \"$( (printf %s \"$(printf %s '<$v>')\") )\"",
        "printf %s \"$(case a in a) printf '<%s>' $v;; esac)\"",
        "printf %s \"$(case a in (b) ;; a) :;; esac)<$v>\"",
        "printf %s \"$\\\n(printf '<%s>' $v)\"",
        ": a[$v] [$v]; printf '<%s>' $v",
        "cat <(printf '<%s>' $v)",
        ": \\' \"'\" '\"' $'\\'' a#b $$# $(:)#; printf '<%s>' $v",
        "# it's\nprintf '<%s>' $v",
        ": $((1 << 2)) $${a:-'}'} `: \\``; ((1 << 2)); printf '<%s>' $v",
        ": <<A <<-'B'\nit's\nA\n\t\"\n\tB\nprintf '<%s>' $v",
        ": <<A\nx\\\nA\n'\nA\nprintf '<%s>' $v",
        ": <<<a\n[ a ] && [[ a ]] && printf '<%s>' $v",
        "[[ x$v =~ ^x$v$ ]] && printf '<%s>' $v",
        "for a in $v; do printf '<%s>' \"$$a\"; done",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        if (check_literal(*state, scripts[i]))
            fail_msg("%s refused a value", scripts[i]);
}

static void elsewhere_only_plain_values_pass(void **state)
{
    static const char *const scripts[] = {
        "read -r a <<EOF\n$v\nEOF\nprintf '<%s>' \"$$a\"",
        "read -r a <<-'EOF'\n\t$v\n\tEOF\nprintf '<%s>' \"$$a\"",
        "printf %s \"`printf '<%s>' $v`\"",
        "printf '<%s>' \"$${unset:-$v}\"",
        "printf '<%s>' $v # $v",
        ": $(a=([ $v ]=1)); printf '<%s>' $v",
        "declare -A a; a[$v]=1; printf '<%s>' $v",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_in_range(check_literal(*state, scripts[i]), COUNT_OF(awkward) - 7, COUNT_OF(awkward) - 6);
    assert_int_equal(check_literal(*state, "printf '<%s>' $(($v))"), COUNT_OF(awkward) - 1);
    static const char *const never[] = {": \\$v", ": \"\\$v\"", ": $$$v", ": <<$v", ": <<A\n$$a$v\nA", ": `$$$v`"};
    for (size_t i = 0; i < COUNT_OF(never); i++)
        assert_int_equal(check_literal(*state, never[i]), COUNT_OF(awkward));
}

static void lists_nulls_and_numbers(void **state)
{
    struct fixture fixture;
    fixture_start(&fixture);
    const char *script = make_script(&fixture, "printf '<%s>' $xs $z $none $f {1..$n} ${T.dir}/x", NULL);
    assert_string_equal(script, "printf '<%s>' 1 'x y'   3.10 {1..3} /out/T/x");
    assert_string_equal(run_bash(*state, &fixture, script), "<1><x y><3.10><1><2><3></out/T/x>");
    static const char *const wrong[] = {": a$xs", ": \"$xs\"", ": a$z", ": $T", ": ${'\\0'}"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_null(make_script(&fixture, wrong[i], NULL));
    assert_string_equal(fixture_show(&fixture, expr_compile_script, fixture_yaml(&fixture, "{if: z, then: a}")),
                        "null");
    assert_string_equal(fixture_show(&fixture, expr_compile_script, fixture_yaml(&fixture, "{if: y, then: $t}")),
                        "'\\'a b\\''");
    fixture_end(&fixture);
}

static uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33);
}

/* Bash runs the lines before a syntax error, so broken scripts count too. XBENCH_RANDOM_SCRIPTS asks for more. */
static void random_scripts_never_act_on_a_value(void **state)
{
    static const char *const pieces[] = {
        "$v",      "$v",       "$v",    "$v",    " ",   " ",    " : ",  "\n",     "\n: ",
        ";",       "'",        "'",     "\"",    "\"",  "$$'",  "$$\"", "$(",     "$(: ",
        ")",       ")",        "(",     "`",     "\\",  "\\\n", "#",    "$${u:-", "}",
        "$((",     "))",       "((",    "$[",    "]",   "a[",   "]=",   "a=(",    "$$u",
        "$$",      "<<E",      "<<'E'", "\nE\n", "\nE", "<<<",  "<(",   "|",      "case a in a) ",
        ";; esac", "[[ a == ", " ]]",   "@(",    ">&",  "{ ",
    };
    static const char *const values[] = {"b[$(>acted)]", "`>acted`",     "\n>acted\n",
                                         "';>acted;'",   "\";>acted;\"", ";>acted;"};
    const char *asked = getenv("XBENCH_RANDOM_SCRIPTS");
    struct fixture fixture;
    uint64_t seed = 1;
    fixture_start(&fixture);
    for (long left = asked ? strtol(asked, NULL, 10) : 300; left > 0;) {
        struct buf text = {0};
        buf_puts(&text, next_random(&seed) % 2 ? ": " : "");
        for (uint32_t count = 2 + next_random(&seed) % 9; count; count--)
            buf_puts(&text, pieces[next_random(&seed) % COUNT_OF(pieces)]);
        const char *script = make_script(&fixture, text.data, values[next_random(&seed) % COUNT_OF(values)]);
        if (script && strstr(script, "acted") && left--) {
            buf_puts(&fixture.log, "(eval ");
            text_add_shell_word(&fixture.log, script);
            buf_puts(&fixture.log, "; wait) >/dev/null; if [ -e acted ]; then rm acted; echo ");
            text_add_shell_word(&fixture.log, text.data);
            buf_puts(&fixture.log, "; fi\n");
        }
        buf_release(&text);
    }
    buf_puts(&fixture.log, "(eval '>acted'); [ -e acted ] && echo done\n");
    assert_string_equal(run_bash(*state, &fixture, fixture.log.data), "done\n");
    fixture_end(&fixture);
}

static void plain_words_of_a_script(void **state)
{
    (void)state;
    static const char *const examples[][3] = {
        {"./t 'a b' c\\ d \"e\" <in >out 2>>log 2>&1 | wc", "./t", "./t,a b,c d,e,in,wc"},
        {"A=1 B=$x ./t $y *.c ~/z \"$(cat f)\" # no", "./t", "A=1,./t,cat,f"},
        {"$tool a", NULL, "a"},
        {"if ./t; then :; fi", "./t", "if,./t,then,:,fi"},
        {"for a in b; do :; done", NULL, "for,a,in,b,do,:,done"},
        {">out cat <<EOF\nbody\nEOF\nls", "cat", "cat,ls"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct strings words = {0};
        const char *program;
        expr_script_words(&arena, examples[i][0], &words, &program);
        assert_string_equal(program ? program : "none", examples[i][1] ? examples[i][1] : "none");
        assert_string_equal(strings_join(&arena, &words, ","), examples[i][2]);
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(values_stay_literal),     scratch_unit_test(elsewhere_only_plain_values_pass),
        scratch_unit_test(lists_nulls_and_numbers), scratch_unit_test(random_scripts_never_act_on_a_value),
        cmocka_unit_test(plain_words_of_a_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
