#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/spelling.h"

static const Command *const commands[] = {
    &run_command,     &check_command, &debug_command, &profile_command, &sim_command,  &lab_command,   &repl_command,
    &jupyter_command, &cc_command,    &exec_command,  &info_command,    &dump_command, &cache_command, NULL};

static void print_help(FILE *out) {
  fputs("Usage: heddle COMMAND [OPTIONS]\n\nRuns CUDA programs on the CPU.\n\n", out);
  for (size_t i = 0; commands[i]; i++) fprintf(out, "  %-7s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\n`heddle COMMAND --help` describes a command, and `heddle --version` gives the version.\n\n"
        "Example:\n  heddle run vector_add.cu\n",
        out);
}

static const Command *find_command(const char *name) {
  const Command *const *command = commands;
  while (*command && strcmp(name, (*command)->name) != 0) command++;
  return *command;
}

static int refuse_command(const char *word) {
  const char *name = word + strspn(word, "-");
  Guess guess = {name, .length = strlen(name)};
  for (size_t i = 0; commands[i]; i++) guess_offer(&guess, commands[i]->name);
  guess_offer(&guess, "help");
  guess_offer(&guess, "version");
  if (guess.name)
    log_message("unknown command '%s'; did you mean `heddle %s%s`? See `heddle --help`", word,
                find_command(guess.name) ? "" : "--", guess.name);
  else if (*word == '-') log_message("name a command before any option such as '%s'. See `heddle --help`", word);
  else log_message("unknown command '%s'. To run a program, use `heddle run PROGRAM`; see `heddle --help`", word);
  return STATUS_USAGE;
}

static int help(const char *topic) {
  const Command *command = topic ? find_command(topic) : NULL;
  if (command) fputs(command->help, stdout);
  else print_help(stdout);
  return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv) {
  if (argc && strcmp(basename(*argv), "nvcc") == 0) return cc_command.run(argc, argv);
  if (argc && strcmp(basename(*argv), "heddle-gdb") == 0) return debug_command.run(argc, argv);
  if (argc < 2) {
    print_help(stderr);
    return STATUS_USAGE;
  }
  const char *word = argv[1];
  const Command *command = find_command(word);
  if (command) return command->run(argc - 1, argv + 1);
  if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) return help(argv[2]);
  if (!strcmp(word, "--complete")) return help_complete(commands, argc - 2, argv + 2);
  if (!strcmp(word, "--version")) puts("heddle " HEDDLE_VERSION);
  else if (!strcmp(word, "--manual")) help_print_manual(commands);
  else return refuse_command(word);
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) { return command_finish(dispatch(argc, argv)); }
