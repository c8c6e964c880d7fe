#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/affixes.h"
#include "cli/help.h"
#include "cli/measured.h"
#include "device/model_file.h"
#include "ir/optimise.h"

// The word being typed. Only `part` is completed, and what comes before it, such as `--engine=`, stays.
typedef struct Typed {
  const char *word, *part;
} Typed;

static void offer(Typed typed, const char *word, size_t length) {
  if (length >= strlen(typed.part) && has_prefix(word, typed.part))
    printf("%.*s%.*s\n", (int)(typed.part - typed.word), typed.word, (int)length, word);
}

static size_t option_length(const char *option) { return strcspn(option, " ,=]\n"); }

// The first option after `place` in the help. They stand in the tables' terms and in the usage, never in prose.
static const char *next_option(const Command *command, const char *place) {
  const char *help = command->help, *usage_end = strstr(help, "\n\n"), *table = strstr(help, "\n  -");
  const char *table_end = table ? strstr(table, "\n\n") : NULL;
  while ((place = strchr(place + 1, '-'))) {
    if (!isalpha(place[1 + (place[1] == '-')])) continue;
    if (!table && place < usage_end && strchr(" [", place[-1])) return place;
    if (!table || place < table || place > table_end) continue;
    if (has_prefix(place - 2, "  ") || (has_prefix(place - 2, ", ") && has_prefix(place - 6, "  -"))) return place;
  }
  return NULL;
}

#define EACH_OPTION(option, command)                                                                                   \
  for (const char *option = (command)->help; (option = next_option(command, option));)

// How the help describes the value of the option that `word` starts with, or NULL if it takes none.
static const char *value_of(const Command *command, const char *word) {
  size_t length = strcspn(word, "=");
  EACH_OPTION (option, command) {
    const char *end = option + option_length(option);
    if (option_length(option) == length && !strncmp(option, word, length) && *end == ' ' && end[1] != ' ')
      return end + 1;
  }
  return NULL;
}

static void offer_list(Typed typed, const char *list, const char *end) {
  while (list < end) {
    size_t length = strcspn(list, "|, \n");
    if (islower(*list)) offer(typed, list, length);
    list += length + 1;
  }
}

static bool names_option(const char *word, const char *option) {
  return has_prefix(word, option) && option_length(word) == strlen(option);
}

static int complete_value(const char *option, const char *value, Typed typed) {
  const char *end = value + strcspn(value, " \n"), *comma = strrchr(typed.part, ',');
  if (comma && memmem(value, end - value, ",...", 4)) typed.part = comma + 1;
  offer_list(typed, value, end);
  char folder[PATH_MAX];
  Error error;
  if (names_option(option, "--device") && find_library_folder(folder, &error)) {
    ModelNames names = model_file_names(folder);
    offer_list(typed, names.text, strchr(names.text, '\0'));
  }
#define X(NAME, name) offer(typed, name, strlen(name));
  if (names_option(option, "--disable")) {
    IR_OPTIMISATIONS(X)
  }
#undef X
  bool is_path = memmem(value, end - value, "FILE", 4) || memmem(value, end - value, "DIR", 3);
  return is_path ? COMPLETION_AND_FILES : COMPLETION_WHOLE;
}

// These are the words in lower case that follow the command's name in its usage.
static void offer_subcommands(const Command *command, Typed typed) {
  for (const char *line = command->help; *line != '\n'; line = strchr(line, '\n') + 1) {
    const char *word = strstr(line, "heddle ") + strlen("heddle ") + strlen(command->name);
    word += strspn(word, " [");
    if (islower(*word)) offer(typed, word, strcspn(word, " ]\n"));
  }
}

static int complete_arguments(const Command *command, int count, char **words) {
  Typed typed = {words[count - 1], words[count - 1]};
  bool has_operand = false;
  for (int i = 0; i < count - 1; i++) {
    const char *value = strchr(words[i], '=') ? NULL : value_of(command, words[i]);
    if (value && i == count - 2) return complete_value(words[i], value, typed);
    if (value) i++;
    else has_operand |= *words[i] != '-';
    if (has_operand && strstr(command->help, " [ARGS]\n")) return COMPLETION_AND_FILES;
  }
  if (*typed.word != '-') {
    if (count == 1) offer_subcommands(command, typed);
    return COMPLETION_AND_FILES;
  }
  const char *equals = strchr(typed.word, '='), *value = value_of(command, typed.word);
  if (equals && value) return complete_value(typed.word, value, (Typed){typed.word, equals + 1});
  offer(typed, "--help", strlen("--help"));
  EACH_OPTION (option, command) offer(typed, option, option_length(option));
  return COMPLETION_WHOLE;
}

int help_complete(const Command *const *commands, int count, char **words) {
  if (!count) return COMPLETION_WHOLE;
  Typed first = {*words, *words};
  for (; *commands; commands++) {
    const Command *command = *commands;
    if (count == 1) offer(first, command->name, strlen(command->name));
    if (count == 1 || strcmp(*words, command->name) != 0) continue;
    if (count > 2 && !strcmp(words[1], "diff") && strstr(command->help, " diff ["))
      return complete_arguments(&diff_command, count - 2, words + 2);
    return complete_arguments(command, count - 1, words + 1);
  }
  if (count == 1 && **words == '-') {
    offer(first, "--help", strlen("--help"));
    offer(first, "--version", strlen("--version"));
  }
  return COMPLETION_WHOLE;
}
