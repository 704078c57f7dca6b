#include "tracer/describe.h"

#include "tracer/registry.h"

#define HIDDEN "***"
#define MAX_VALUE_LENGTH 200

void
pt_copy_text (char *to, gsize size, const char *text)
{
  if (g_strlcpy (to, text ?: "", size) >= size)
    strcpy (g_utf8_find_prev_char (to, to + size - 3) ?: to, "...");
}

/* Appends @text on one line, less the password and the query of each URI in it. */
static void
append_harmless (GString *out, const char *text)
{
  for (const char *at = text; *at;) {
    if (!g_str_has_prefix (at, "://")) {
      g_string_append_c (out, *at == '\n' ? ' ' : *at);
      at++;
      continue;
    }
    g_string_append (out, "://");
    at += 3;

    const char *end = at + strcspn (at, " \n\"");
    const char *query = memchr (at, '?', end - at) ?: end;
    const char *user_end = memrchr (at, '@', query - at);

    if (user_end && *at != '/') {
      g_string_append (out, HIDDEN);
      at = user_end;
    }
    g_string_append_len (out, at, query - at);
    if (query != end)
      g_string_append (out, "?" HIDDEN);
    at = end;
  }
}

static void
publish_text (guint32 *sequence, char *to, gsize size, const char *text)
{
  pt_registry_lock ();
  if (strncmp (to, text, size) != 0) {
    pt_write_begin (sequence);
    pt_copy_text (to, size, text);
    pt_write_end (sequence);
  }
  pt_registry_unlock ();
}

void
pt_describe_type (GstElement *element, char *to, gsize size)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  pt_copy_text (to, size, factory ? GST_OBJECT_NAME (factory) : G_OBJECT_TYPE_NAME (element));
}

static gboolean
is_plain (GType type)
{
  GType fundamental = G_TYPE_FUNDAMENTAL (type);

  return (fundamental >= G_TYPE_CHAR && fundamental <= G_TYPE_STRING) || type == GST_TYPE_FRACTION;
}

static gboolean
is_secret (const char *name)
{
  static const char *const words[] = { "pass", "pw",     "secret",     "token",    "key",
                                       "auth", "cookie", "credential", "streamid", "pem" };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++) {
    if (strstr (name, words[i]))
      return TRUE;
  }
  return FALSE;
}

static void
append_value (GString *out, const char *name, const GValue *value)
{
  g_autofree char *spelled = NULL;
  gsize start = out->len;

  if (G_VALUE_HOLDS_STRING (value))
    spelled = g_strdup (is_secret (name) ? HIDDEN : g_value_get_string (value));
  else if (G_VALUE_HOLDS_DOUBLE (value) || G_VALUE_HOLDS_FLOAT (value))
    spelled = g_ascii_formatd (g_malloc (G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE, "%g",
                               G_VALUE_HOLDS_DOUBLE (value) ? g_value_get_double (value)
                                                            : g_value_get_float (value));
  else if (G_VALUE_HOLDS_ENUM (value))
    spelled = g_strdup (
        (g_enum_get_value (g_type_class_peek (G_VALUE_TYPE (value)), g_value_get_enum (value))
             ?: &(GEnumValue){ .value_nick = "?" })
            ->value_nick);
  else
    spelled = gst_value_serialize (value);
  append_harmless (out, spelled ?: "none");
  if (out->len > start + MAX_VALUE_LENGTH) {
    g_string_truncate (out, g_utf8_find_prev_char (out->str, out->str + start + MAX_VALUE_LENGTH) -
                                out->str);
    g_string_append (out, "...");
  }
}

static gboolean
has_structure (const GstCaps *caps)
{
  return caps && gst_caps_get_size (caps) > 0;
}

static void
append_caps (GString *out, const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const GstCapsFeatures *features = gst_caps_get_features (caps, 0);

  g_string_append (out, gst_structure_get_name (structure));
  if (features && !gst_caps_features_is_equal (features, GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY)) {
    g_autofree char *spelled = gst_caps_features_to_string (features);

    g_string_append_printf (out, "(%s)", spelled);
  }
  for (int i = 0; i < gst_structure_n_fields (structure); i++) {
    const char *name = gst_structure_nth_field_name (structure, (guint) i);
    const GValue *value = gst_structure_get_value (structure, name);

    /* Buffers hold codec data and keys; an RTP stream's keys come as a-crypto. */
    if ((is_plain (G_VALUE_TYPE (value)) || !gst_value_is_fixed (value)) &&
        !g_str_has_prefix (name, "a-")) {
      g_string_append_printf (out, ", %s=", name);
      append_value (out, name, value);
    }
  }
  if (gst_caps_get_size (caps) > 1)
    g_string_append (out, "; ...");
}

void
pt_describe_caps (PtFeedInlet *inlet, const GstCaps *caps)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (has_structure (caps))
    append_caps (text, caps);
  publish_text (&inlet->caps.sequence, inlet->caps.text, sizeof inlet->caps.text, text->str);
}

/* Getters of other properties may open a device, take a buffer or do work. */
static gboolean
is_setting (const GParamSpec *spec)
{
  return (spec->flags & (G_PARAM_READWRITE | G_PARAM_DEPRECATED)) == G_PARAM_READWRITE &&
         spec->owner_type != GST_TYPE_OBJECT &&
         (is_plain (spec->value_type) || spec->value_type == GST_TYPE_CAPS);
}

void
pt_describe_properties (PtFeedBlock *block, GstElement *element)
{
  guint count = 0;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < count; i++) {
    g_auto (GValue) value = G_VALUE_INIT;

    if (!is_setting (specs[i]))
      continue;
    g_value_init (&value, specs[i]->value_type);
    g_object_get_property (G_OBJECT (element), specs[i]->name, &value);
    if (GST_VALUE_HOLDS_CAPS (&value) ? !has_structure (gst_value_get_caps (&value))
                                      : g_param_value_defaults (specs[i], &value))
      continue;
    g_string_append_printf (text, "%s=", specs[i]->name);
    if (GST_VALUE_HOLDS_CAPS (&value))
      append_caps (text, gst_value_get_caps (&value));
    else
      append_value (text, specs[i]->name, &value);
    g_string_append_c (text, '\n');
  }
  publish_text (&block->texts.sequence, block->texts.properties, sizeof block->texts.properties,
                text->str);
}

void
pt_describe_error (PtFeedBlock *block, const char *text)
{
  g_autoptr (GString) line = g_string_new (NULL);

  append_harmless (line, text ?: "");
  publish_text (&block->texts.sequence, block->texts.error, sizeof block->texts.error, line->str);
}

void
pt_describe_warning (PtFeedSerial block, const char *text)
{
  g_autoptr (GString) line = g_string_new (NULL);

  append_harmless (line, text);
  pt_registry_lock ();

  guint32 number = pt_load (pt_feed->header.n_warnings);
  PtFeedWarning *warning = &pt_feed->warnings[number % PT_FEED_WARNINGS];

  pt_write_begin (&warning->sequence);
  warning->block = block;
  pt_copy_text (warning->text, sizeof warning->text, line->str);
  pt_write_end (&warning->sequence);
  pt_publish (pt_feed->header.n_warnings, number + 1);
  pt_registry_unlock ();
}
