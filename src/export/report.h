/* The summary of a whole run, and the comparison of two, for people and for programs. */
#pragma once

#include "model/compare.h"

/* @whole comes from pt_summary_result(). @filter, which may be NULL, picks rows by name. */
void pt_report_append_text (GString *out, const PtSnapshot *whole, const GRegex *filter);
void pt_report_append_csv (GString *out, const PtSnapshot *whole, const GRegex *filter);

void pt_comparison_append_text (GString *out, const PtComparison *comparison);
void pt_comparison_append_json (GString *out, const PtComparison *comparison);
