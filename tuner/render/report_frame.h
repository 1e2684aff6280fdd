/* The fixed text of a report. */
#ifndef TUNER_RENDER_REPORT_FRAME_H
#define TUNER_RENDER_REPORT_FRAME_H

extern const char report_style[], report_method_html[];

#endif
