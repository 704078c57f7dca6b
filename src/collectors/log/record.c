#include "collectors/log/record.h"

#include "model/metrics.h"
#include "model/text.h"

#include <string.h>

#define MARK ":0::"
#define CATEGORY "GST_TRACER"
#define MAX_HOUR_DIGITS 5
/* GST_CLOCK_TIME_NONE, and a difference that came out negative. */
#define MAX_NS 9e18

/* Ends the word before *@end with a NUL and moves *@end to its start, which is returned. */
static char *
take_last_word (const char *start, char **end)
{
  char *at = *end;

  while (at > start && (at[-1] == ' ' || at[-1] == '\t'))
    at--;
  *at = '\0';
  while (at > start && at[-1] != ' ' && at[-1] != '\t')
    at--;
  return *end = at;
}

/* Reads digits and moves past them. Exact up to 2^53, and free of the locale. */
static double
take_digits (const char **text, guint *n_digits)
{
  const char *start = *text, *at = start;
  double value = 0;

  for (; g_ascii_isdigit (*at); at++)
    value = value * 10 + (*at - '0');
  *n_digits = at - start;
  *text = at;
  return value;
}

/* GST_CLOCK_TIME_NONE is spelled with 99 minutes, and so is unknown here. */
static double
parse_clock_s (const char *text)
{
  guint n_digits[4];
  double parts[4];

  for (guint i = 0; i < 4; i++) {
    parts[i] = take_digits (&text, &n_digits[i]);
    if (*text++ != "::."[i])
      return PT_UNKNOWN;
  }
  if (!n_digits[0] || n_digits[0] > MAX_HOUR_DIGITS || n_digits[1] != 2 || n_digits[2] != 2 ||
      n_digits[3] != 9 || parts[1] > 59 || parts[2] > 59)
    return PT_UNKNOWN;
  return parts[0] * 3600 + parts[1] * 60 + parts[2] + parts[3] / 1e9;
}

/* Other output that lacks a newline runs into the time. */
static double
parse_line_time_s (const char *word)
{
  gsize length = strlen (word), tail = strlen (":MM:SS.NNNNNNNNN");

  if (length <= tail)
    return PT_UNKNOWN;

  const char *start = word + length - tail;

  while (start > word && g_ascii_isdigit (start[-1]))
    start--;
  return parse_clock_s (start);
}

static gboolean
parse_prefix (PtLogRecord *record, char *start, char *end)
{
  if (strcmp (take_last_word (start, &end), CATEGORY) != 0)
    return FALSE;
  take_last_word (start, &end); /* the level */

  const char *thread = take_last_word (start, &end), *pid = take_last_word (start, &end);
  guint n_digits;
  double pid_number = take_digits (&pid, &n_digits);

  if (*pid || !n_digits || pid_number > G_MAXINT)
    return FALSE;
  record->pid = (int) pid_number;
  record->thread = 0;
  record->thread_is_tid = strspn (thread, "0123456789") == strlen (thread) && strlen (thread) <= 7;
  if (g_str_has_prefix (thread, "0x"))
    thread += 2;
  for (; g_ascii_isxdigit (*thread); thread++)
    record->thread =
        record->thread * (record->thread_is_tid ? 10 : 16) + g_ascii_xdigit_value (*thread);
  record->time_s = parse_line_time_s (take_last_word (start, &end));
  return pt_known (record->time_s);
}

/* @text is "NAME, FIELDS;" up to @end. Inside a quoted structure a semicolon is escaped. */
static gboolean
parse_structure (PtLogRecord *record, char *text, char *end)
{
  while (end > text && g_ascii_isspace (end[-1]))
    end--;
  if (end - text < 2 || end[-1] != ';' || end[-2] == '\\')
    return FALSE;
  end[-1] = '\0';
  text += strspn (text, " \t");
  record->name = text;
  record->n_fields = 0;
  record->unsplit = strchr (text, ',');
  if (record->unsplit)
    *record->unsplit++ = '\0';
  return TRUE;
}

gboolean
pt_log_record_parse (PtLogRecord *record, const char *line, gsize length, GString *scratch)
{
  /* A file that was emptied under its writer starts with a hole. */
  const char *hole = memrchr (line, '\0', length);

  const char *start = hole ? hole + 1 : line;

  pt_text_append_plain (g_string_truncate (scratch, 0), start, line + length - start);

  char *mark = strstr (scratch->str, MARK), *end = scratch->str + scratch->len;

  return mark && parse_structure (record, mark + strlen (MARK), end) &&
         parse_prefix (record, scratch->str, mark);
}

/* The "=(" that ends the key at @text, or NULL if no key is there. */
static char *
find_key_end (char *text)
{
  while (g_ascii_isalnum (*text) || *text == '-' || *text == '_')
    text++;
  return text[0] == '=' && text[1] == '(' ? text : NULL;
}

/* Each of these ends the value at @value with a NUL, and returns what follows it or NULL. */

static char *
end_quoted_value (char *value)
{
  char *to = value, *from = value + 1;

  for (; *from && *from != '"'; from++) {
    if (from[0] == '\\' && from[1] >= '0' && from[1] <= '3' && g_ascii_isdigit (from[2]) &&
        g_ascii_isdigit (from[3])) {
      *to++ = (char) ((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
      from += 3;
    } else {
      from += from[0] == '\\' && from[1];
      *to++ = *from;
    }
  }

  char *rest = *from && from[1] == ',' ? from + 2 : NULL;

  *to = '\0';
  return rest;
}

/* Up to GStreamer 1.28 nothing is quoted, so a value runs to the next thing that is a field. */
static char *
end_plain_value (char *value)
{
  for (char *comma = value; (comma = strchr (comma, ',')); comma++) {
    if (comma[1] == ' ' && find_key_end (comma + 2)) {
      *comma = '\0';
      return comma + 1;
    }
  }
  return NULL;
}

static gboolean
split_field (PtLogRecord *record)
{
  char *key = g_steal_pointer (&record->unsplit);

  if (!key || record->n_fields == PT_LOG_MAX_FIELDS)
    return FALSE;
  key += *key == ' ';

  char *key_end = find_key_end (key), *value = key_end ? strchr (key_end, ')') : NULL;

  if (!value)
    return FALSE;
  *key_end = '\0';
  value++;
  record->unsplit = *value == '"' ? end_quoted_value (value) : end_plain_value (value);
  record->fields[record->n_fields].key = key;
  record->fields[record->n_fields++].value = value;
  return TRUE;
}

const char *
pt_log_record_text (PtLogRecord *record, const char *key)
{
  for (guint i = 0; i < record->n_fields || split_field (record); i++) {
    if (record->fields[i].key[0] == key[0] && strcmp (record->fields[i].key, key) == 0)
      return record->fields[i].value;
  }
  return NULL;
}

/* printf's decimal mark is the application's locale's. */
static double
parse_number (const char *text)
{
  guint n_digits, n_decimals;
  double value = take_digits (&text, &n_digits);

  if (n_digits && (*text == '.' || *text == ',')) {
    text++;

    double decimals = take_digits (&text, &n_decimals);

    value += decimals / pow (10, n_decimals);
  }
  return n_digits && !*text && value < MAX_NS ? value : PT_UNKNOWN;
}

double
pt_log_record_number (PtLogRecord *record, const char *key)
{
  const char *text = pt_log_record_text (record, key);

  if (!text)
    return PT_UNKNOWN;
  if (!g_ascii_isdigit (*text))
    return strcmp (text, "true") == 0 ? 1 : strcmp (text, "false") == 0 ? 0 : PT_UNKNOWN;
  return parse_number (text);
}

double
pt_log_record_ms (PtLogRecord *record, const char *key)
{
  const char *text = pt_log_record_text (record, key);

  if (!text)
    return PT_UNKNOWN;
  return strchr (text, ':') ? parse_clock_s (text) * 1e3 : parse_number (text) / 1e6;
}

gboolean
pt_log_record_open (PtLogRecord *record, const char *key, PtLogRecord *inner)
{
  char *text = (char *) pt_log_record_text (record, key);

  return text && parse_structure (inner, text, text + strlen (text));
}
