libxbench_a_SOURCES += \
	src/run/accept.c \
	src/run/executor.h \
	src/run/folders.c src/run/folders.h \
	src/run/growth.c src/run/growth.h \
	src/run/held.c src/run/held.h \
	src/run/job_steps.c src/run/job_steps.h \
	src/run/local.c \
	src/run/put_back.c src/run/put_back.h \
	src/run/queue.c src/run/queue.h \
	src/run/ready.c src/run/ready.h \
	src/run/resources.c src/run/resources.h \
	src/run/run.c src/run/run.h \
	src/run/services.c src/run/services.h \
	src/run/signals.c src/run/signals.h \
	src/run/slots.c src/run/slots.h \
	src/run/stamp_wait.c \
	src/run/workers.c src/run/workers.h
