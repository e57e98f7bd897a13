libxbench_a_SOURCES += \
	src/cli/all_cells.c src/cli/all_cells.h \
	src/cli/arguments.c src/cli/arguments.h \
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
	src/cli/cmd_run.c \
	src/cli/cmd_status.c \
	src/cli/cmd_time.c \
	src/cli/completion.c src/cli/completion.h \
	src/cli/dry_run.c src/cli/dry_run.h \
	src/cli/examples.c src/cli/examples.h \
	src/cli/help.c src/cli/help.h \
	src/cli/history_reader.c src/cli/history_reader.h \
	src/cli/man_page.c \
	src/cli/options.c src/cli/options.h \
	src/cli/recording.c src/cli/recording.h \
	src/cli/schema.c \
	src/cli/settings.c src/cli/settings.h \
	src/cli/subcommand.c src/cli/subcommand.h \
	src/cli/sweep.c src/cli/sweep.h \
	src/cli/time_recipe.c src/cli/time_recipe.h \
	src/cli/time_table.c src/cli/time_table.h

bin_PROGRAMS += xbench
xbench_SOURCES = src/main.c
