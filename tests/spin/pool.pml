/* The pool's sleep and wake, and the reuse of a run's storage: jobs/pool.c and jobs/watched.h.
 *
 * A caller posts two runs of two tasks into the same storage and then stops two workers. In either
 * run the tasks may wait for each other. Real tasks never do; here it turns a lost wake, which the
 * caller would cover by finishing alone, into a deadlock that Spin reports.
 * The model is sequentially consistent, as the operations that decide a wake are. */
#define THREADS 3
#define TASKS 2
#define RUNS 2

/* The two watched counters. */
#define NEWS 0
#define UNFINISHED 1
#define AWAKE 2

byte value[2];
byte sleepers[2];
byte asleep_on[THREADS] = AWAKE;

bool in_use, stopping;
bool share[TASKS]; /* a task in each */
byte task_set;     /* which run the storage describes */
bool tasks_meet;
byte started, finished, exited;

inline wait(counter, seen) {
    if
    :: value[counter] != seen /* the spin saw a change */
    :: true ->
#ifndef BREAK_SLEEPER_IS_COUNTED
       sleepers[counter]++;
#endif
       do
       :: value[counter] != seen -> break
       :: else ->
          atomic {
              if
#ifndef BREAK_SLEEP_COMPARES
              :: value[counter] != seen
#endif
              :: else -> asleep_on[_pid] = counter
              fi
          }
          asleep_on[_pid] == AWAKE
       od;
#ifndef BREAK_SLEEPER_IS_COUNTED
       sleepers[counter]--
#endif
    fi
}

/* The system wakes whichever sleepers it likes. */
inline wake(counter, count) {
    if
    :: sleepers[counter] != 0 ->
       atomic {
           do
           :: woken < count && asleep_on[0] == counter -> asleep_on[0] = AWAKE; woken++
           :: woken < count && asleep_on[1] == counter -> asleep_on[1] = AWAKE; woken++
           :: woken < count && asleep_on[2] == counter -> asleep_on[2] = AWAKE; woken++
           :: else -> woken = 0; break
           od
       }
    :: else
    fi
}

inline announce(wanted) {
#ifdef BREAK_CHANGE_BEFORE_WAKE
    wake(NEWS, wanted);
    value[NEWS]++
#else
    value[NEWS]++;
    wake(NEWS, wanted)
#endif
}

inline help() {
#ifdef BREAK_CLAIM_BEFORE_READING
    described = task_set;
#endif
    do
    :: visited < TASKS ->
       if
       :: atomic { share[(_pid + visited) % TASKS] -> share[(_pid + visited) % TASKS] = false }
#ifndef BREAK_CLAIM_BEFORE_READING
          described = task_set;
#endif
          started++;
          !tasks_meet || started == TASKS;
          atomic { assert(described == task_set); finished++; done++ }
       :: else -> visited++
       fi
    :: else -> break
    od;
    atomic { value[UNFINISHED] = value[UNFINISHED] - done; last = done && !value[UNFINISHED] }
#ifndef BREAK_LAST_TASK_WAKES_CALLER
    if
    :: last -> wake(UNFINISHED, 1)
    :: else
    fi;
#endif
    atomic { visited = 0; done = 0; described = 0; last = false }
}

active proctype caller() {
    byte left, woken, visited, done, described;
    bool last;
    do
    :: task_set < RUNS ->
       in_use = true;
       atomic { task_set++; started = 0; finished = 0; if :: tasks_meet = true :: tasks_meet = false fi }
       value[UNFINISHED] = TASKS;
       share[0] = true;
       share[1] = true;
#ifndef BREAK_POSTING_IS_ANNOUNCED
       announce(TASKS - 1);
#endif
       help();
#ifndef BREAK_CALLER_WAITS
       do
       :: left = value[UNFINISHED];
          if
          :: left == 0 -> break
          :: else -> wait(UNFINISHED, left)
          fi
       od;
#endif
       assert(finished == TASKS);
       in_use = false
    :: else -> break
    od;
    stopping = true;
#ifdef BREAK_STOP_WAKES_ALL
    announce(1);
#else
    announce(THREADS);
#endif
    exited == THREADS - 1
}

active [THREADS - 1] proctype worker() {
    byte seen_news, woken, visited, done, described;
    bool last;
    do
    :: seen_news = value[NEWS];
       if
       :: stopping -> break
       :: else
       fi;
       if
       :: in_use -> help()
       :: else
       fi;
#ifdef BREAK_NEWS_IS_READ_FIRST
       seen_news = value[NEWS];
#endif
       wait(NEWS, seen_news)
    od;
    exited++
}
