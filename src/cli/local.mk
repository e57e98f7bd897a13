libxbench_a_SOURCES += \
	src/cli/activity.c src/cli/activity.h \
	src/cli/arguments.c src/cli/arguments.h \
	src/cli/causes.c src/cli/causes.h \
	src/cli/clean_scope.c src/cli/clean_scope.h \
	src/cli/cli.c src/cli/cli.h \
	src/cli/cmd_accept.c \
	src/cli/cmd_check.c \
	src/cli/cmd_clean.c \
	src/cli/cmd_diff.c \
	src/cli/cmd_graph.c \
	src/cli/cmd_history.c \
	src/cli/cmd_init.c \
	src/cli/cmd_log.c \
	src/cli/cmd_query.c \
	src/cli/cmd_report.c \
	src/cli/cmd_run.c src/cli/cmd_run.h \
	src/cli/cmd_schema.c \
	src/cli/cmd_status.c \
	src/cli/completion.c src/cli/completion.h \
	src/cli/console.c src/cli/console.h \
	src/cli/display.c src/cli/display.h \
	src/cli/dry_run.c src/cli/dry_run.h \
	src/cli/examples.c src/cli/examples.h \
	src/cli/help.c src/cli/help.h \
	src/cli/in_use.c src/cli/in_use.h \
	src/cli/job_view.c src/cli/job_view.h \
	src/cli/log_copy.c src/cli/log_copy.h \
	src/cli/man_page.c src/cli/man_page.h \
	src/cli/notifier.h src/cli/notifier_linux.c \
	src/cli/options.c src/cli/options.h \
	src/cli/past.c src/cli/past.h \
	src/cli/progress.c src/cli/progress.h \
	src/cli/recording.c src/cli/recording.h \
	src/cli/schema.c src/cli/schema.h \
	src/cli/screen.c src/cli/screen.h \
	src/cli/settings.c src/cli/settings.h \
	src/cli/subcommand.c src/cli/subcommand.h \
	src/cli/summary.c src/cli/summary.h \
	src/cli/sweep.c src/cli/sweep.h \
	src/cli/tally.c src/cli/tally.h \
	src/cli/watch.c src/cli/watch.h \
	src/cli/watch_list.c src/cli/watch_list.h \
	src/store/project.c src/store/project.h

bin_PROGRAMS += xbench
xbench_SOURCES = src/main.c
