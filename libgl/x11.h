// What X11's displays and windows share.
#pragma once

#include <xcb/present.h>
#include <xcb/shm.h>

#include "window.h"

struct gs_x11_display {
	struct gs_native_display base;
	xcb_connection_t *xcb;
	bool owned, has_shm, has_present;
};

extern const struct gs_window_system gs_x11;

void gs_close_x11(struct gs_native_display *display);
