/*
 * Preloaded into slurmd, this plays the kernel of a machine that is not there. CPU masks and memory policies go to
 * files named after their process, as lists of numbers, where the recorder reads them.
 * MACHINE_DOMAINS lists the NUMA domain of each CPU, in the kernel's order.
 */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192, WORD = 8 * sizeof(unsigned long) };

/* libnuma's set of CPUs or domains. A cpu_set_t has the same words. */
struct bitmask { unsigned long size, *words; };

static int domain_of[MOST_CPUS], cpu_count, last_domain;

__attribute__((constructor)) static void read_machine(void) {
  for (char *rest = getenv("MACHINE_DOMAINS"); rest && *rest && cpu_count < MOST_CPUS; cpu_count++) {
    domain_of[cpu_count] = strtol(rest, &rest, 10);
    if (domain_of[cpu_count] > last_domain) last_domain = domain_of[cpu_count];
  }
}

static int has(const struct bitmask *set, unsigned long n) { return set->words[n / WORD] >> n % WORD & 1; }
static void add(struct bitmask *set, unsigned long n) { if (n < set->size) set->words[n / WORD] |= 1UL << n % WORD; }

static FILE *note(const char *kind, pid_t pid, const char *mode) {
  char path[64];
  snprintf(path, sizeof path, "/run/case/kernel/%d.%s", pid ? pid : getpid(), kind);
  return fopen(path, mode);
}

static int save(const char *kind, pid_t pid, const struct bitmask *set) {
  FILE *file = note(kind, pid, "w");
  if (!file) return -1;
  for (unsigned long n = 0; n < set->size; n++) if (has(set, n)) fprintf(file, "%lu ", n);
  return fclose(file);
}

int sched_setaffinity(pid_t pid, size_t bytes, const cpu_set_t *cpus) {
  return save("cpus", pid, &(struct bitmask){8 * bytes, (unsigned long *)cpus});
}

int sched_getaffinity(pid_t pid, size_t bytes, cpu_set_t *cpus) {
  struct bitmask set = {8 * bytes, memset(cpus, 0, bytes)};
  FILE *file = note("cpus", pid, "r");
  for (int cpu = 0; file ? fscanf(file, "%d", &cpu) == 1 : cpu < cpu_count; cpu++) add(&set, cpu);
  return file ? fclose(file) : 0;
}

struct bitmask *numa_allocate_cpumask(void) {
  struct bitmask *set = malloc(sizeof *set);
  *set = (struct bitmask){MOST_CPUS, calloc(MOST_CPUS, 1)};
  return set;
}

int numa_available(void) { return 0; }
int numa_max_node(void) { return last_domain; }
void numa_set_membind(struct bitmask *domains) { save("memory", 0, domains); }

void numa_set_preferred(int domain) {
  struct bitmask *one = numa_allocate_cpumask();
  add(one, domain);
  save("memory", 0, one);
}

int numa_node_to_cpus(int domain, struct bitmask *cpus) {
  memset(cpus->words, 0, cpus->size / 8);
  for (int cpu = 0; cpu < cpu_count; cpu++) if (domain_of[cpu] == domain) add(cpus, cpu);
  return 0;
}

struct bitmask *numa_get_run_node_mask(void) {
  struct bitmask *cpus = numa_allocate_cpumask(), *domains = numa_allocate_cpumask();
  sched_getaffinity(0, MOST_CPUS / 8, (cpu_set_t *)cpus->words);
  for (int cpu = 0; cpu < cpu_count; cpu++) if (has(cpus, cpu)) add(domains, domain_of[cpu]);
  return domains;
}
