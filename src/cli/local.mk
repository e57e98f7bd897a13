libxbench_a_SOURCES += \
	src/console/activity.c src/console/activity.h \
	src/cli/arguments.c src/cli/arguments.h \
	src/console/causes.c src/console/causes.h \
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
	src/console/console.c src/console/console.h \
	src/console/display.c src/cli/display.h \
	src/cli/dry_run.c src/cli/dry_run.h \
	src/cli/examples.c src/cli/examples.h \
	src/cli/help.c src/cli/help.h \
	src/cli/in_use.c src/cli/in_use.h \
	src/console/job_view.c src/console/job_view.h \
	src/console/log_copy.c src/console/log_copy.h \
	src/cli/man_page.c src/cli/man_page.h \
	src/watch/notifier.h src/watch/notifier_linux.c \
	src/cli/options.c src/cli/options.h \
	src/cli/history_reader.c src/cli/history_reader.h \
	src/console/progress.c src/console/progress.h \
	src/cli/recording.c src/cli/recording.h \
	src/cli/schema.c src/cli/schema.h \
	src/console/screen.c src/console/screen.h \
	src/cli/settings.c src/cli/settings.h \
	src/cli/subcommand.c src/cli/subcommand.h \
	src/cli/summary.c src/console/summary.h \
	src/cli/sweep.c src/cli/sweep.h \
	src/console/tally.c src/console/tally.h \
	src/watch/loop.c src/cli/watch.h \
	src/watch/list.c src/watch/list.h \
	src/store/project.c src/store/project.h

bin_PROGRAMS += xbench
xbench_SOURCES = src/main.c
