#include "cli/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/spelling.h"

enum { MOST_OPTIONS = 32, FIRST_OPTION = 256 };

void command_misused(const Command *command, const char *format, ...) {
  char problem[sizeof((Error *)0)->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  const char *stop = *problem && problem[strlen(problem) - 1] == '?' ? "" : ".";
  log_message("%s%s See `heddle %s --help`", problem, stop, command->name);
  exit(STATUS_USAGE);
}

void command_set_variable(const char *name, const char *value) {
  if (value && setenv(name, value, true) == 0) return;
  log_message("out of memory while setting %s", name);
  exit(EXIT_FAILURE);
}

void command_anchor_variable(const char *name) {
  const char *file = getenv(name);
  char path[PATH_MAX];
  if (file && realpath(file, path)) command_set_variable(name, path);
}

int command_finish(int status) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return status;
  log_message("cannot write to standard output");
  return EXIT_FAILURE;
}

static void apply(const Command *command, const Option *option, const char *value, bool again) {
  char *joined = NULL;
  if (option->flag) *option->flag = true;
  else if (option->constant) command_set_variable(option->variable, option->constant);
  else if (!*value) command_misused(command, "--%s needs a value", option->name);
  else if (!option->variable) *option->value = value;
  else if (!again || !option->repeats) command_set_variable(option->variable, value);
  else if (asprintf(&joined, "%s;%s", getenv(option->variable), value) < 0)
    command_set_variable(option->variable, NULL);
  else command_set_variable(option->variable, joined);
  free(joined);
}

static bool is_named(const char *name, const char *text, size_t length) {
  return strlen(name) == length && !strncmp(name, text, length);
}

// The settings speak of variables. A value that came from an option is blamed on the option.
_Noreturn static void refuse_setting(const Command *command, const Option *options, const bool *given,
                                     const char *message) {
  size_t length = strcspn(message, " :");
  for (size_t i = 0; options[i].name; i++)
    if (given[i] && options[i].variable && is_named(options[i].variable, message, length))
      command_misused(command, "--%s%s", options[i].name, message + length);
  command_misused(command, "%s", message);
}

void command_refuse_misspelling(const Command *command, const Option *options, const char *word) {
  const char *name = word + strspn(word, "-");
  Guess guess = {name, .length = strcspn(name, "=")};
  guess_offer(&guess, "help");
  for (; options->name; options++) guess_offer(&guess, options->name);
  if (guess.name) command_misused(command, "unknown option '%s'; did you mean --%s?", word, guess.name);
}

// `letter` is the one at fault, if the word is a group of short options.
_Noreturn static void refuse_option(const Command *command, const Option *options, const char *word, int letter) {
  command_refuse_misspelling(command, options, word);
  if (letter > ' ' && letter <= '~') command_misused(command, "unknown option '-%c'", letter);
  command_misused(command, "unknown option '%s'", word);
}

// The word that getopt reads next, if it is an option.
static const char *next_option(int argc, char **argv) {
  int index = optind ? optind : 1;
  while (index < argc && (argv[index][0] != '-' || !argv[index][1])) index++;
  return index < argc ? argv[index] : "";
}

char **command_parse(const Command *command, const Option *options, OptionOrder order, int argc, char **argv,
                     Settings *settings) {
  struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
  bool given[MOST_OPTIONS] = {0};
  for (int i = 0; i < MOST_OPTIONS && options[i].name; i++)
    table[i + 1] =
        (struct option){options[i].name, options[i].flag || options[i].constant ? no_argument : required_argument, NULL,
                        FIRST_OPTION + i};

  char letters[MOST_OPTIONS + 4] = "+:h";
  for (int i = 0; i < MOST_OPTIONS && options[i].name; i++) letters[strlen(letters)] = options[i].letter;

  for (;;) {
    const char *word = next_option(argc, argv);
    int found = getopt_long(argc, argv, letters + (order != OPTIONS_FIRST), table, NULL);
    if (found == -1) break;
    for (int i = 0; options[i].name; i++)
      if (found == options[i].letter) found = FIRST_OPTION + i;
    if (found == 'h' && word[1] == 'h' && word[2] && strcmp(word, "-help") != 0)
      refuse_option(command, options, word, 0);
    if (found == 'h') {
      fputs(command->help, stdout);
      exit(command_finish(EXIT_SUCCESS));
    }
    if (found == ':') command_misused(command, "%s needs a value", word);
    if (found == '?' && optopt >= FIRST_OPTION)
      command_misused(command, "--%s takes no value", options[optopt - FIRST_OPTION].name);
    if (found == '?' && optopt == 'h') command_misused(command, "--help takes no value");
    if (found == '?') refuse_option(command, options, word, optopt);
    apply(command, &options[found - FIRST_OPTION], optarg, given[found - FIRST_OPTION]);
    given[found - FIRST_OPTION] = true;
  }
  Error error;
  if (!settings_read(settings, &error)) refuse_setting(command, options, given, error.message);
  return argv + optind;
}

int command_option_words(const Option *options, const char *word) {
  if (!strcmp(word, "--help") || !strcmp(word, "-h")) return 1;
  for (const Option *option = options; option->name && !strncmp(word, "--", 2); option++) {
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    if (is_named(option->name, name, length)) return option->flag || option->constant || name[length] ? 1 : 2;
  }
  return 0;
}

char **command_parse_own(const Command *command, const Option *options, int argc, char **argv, Settings *settings) {
  int end = 1; // Of the command's own options, which move to the front.
  for (int i = 1; i < argc;) {
    int count = command_option_words(options, argv[i]);
    if (!count) i++;
    for (; count && i < argc; count--, i++, end++) {
      char *word = argv[i];
      memmove((void *)(argv + end + 1), (void *)(argv + end), (i - end) * sizeof *argv);
      argv[end] = word;
    }
  }
  optind = 0;
  command_parse(command, options, OPTIONS_FIRST, end, argv, settings);
  return argv + end;
}

bool find_library_folder(char folder[PATH_MAX], Error *error) {
  char self[PATH_MAX], guess[PATH_MAX];
  if (!realpath("/proc/self/exe", self))
    return error_set(error, ERROR_SYSTEM, "cannot find Heddle's own executable. Mount /proc");
  *strrchr(self, '/') = '\0';
  if (snprintf(guess, sizeof guess, "%s/../lib/heddle", self) < PATH_MAX && realpath(guess, folder)) return true;
  return error_set(error, ERROR_NOT_FOUND,
                   "%s is missing. Keep bin/ and lib/ together, and link to the executable rather than copy it", guess);
}

DeviceModel command_model(const Command *command, const Settings *settings, const char *folder) {
  DeviceModel model;
  Error error;
  if (!model_choose(settings, folder, &model, &error)) command_misused(command, "%s", error.message);
  return model;
}
