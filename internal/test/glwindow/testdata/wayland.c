// Draws in a Wayland window. A thread is the compositor, which holds each buffer until the next is committed.

#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <wayland-client.h>
#include <wayland-egl.h>
#include <wayland-server.h>

#include "common.h"

// The compositor ignores most of each request.
#pragma GCC diagnostic ignored "-Wunused-parameter"

static struct wl_display *connection;
static struct wl_egl_window *window;

// The compositor writes these, and the program reads them after a round trip.
static struct wl_resource *attached, *held, *frame;
static uint32_t screen[256][512];
static int most_buffers;

static void on_attach(struct wl_client *client, struct wl_resource *self, struct wl_resource *buffer, int x, int y) { attached = buffer; }

static void on_frame(struct wl_client *client, struct wl_resource *self, uint32_t id) { frame = wl_resource_create(client, &wl_callback_interface, 1, id); }

// The whole buffer is shown, whatever the damage, so that all of it must be up to date.
static void on_damage(struct wl_client *client, struct wl_resource *self, int x, int y, int width, int height) {}

static enum wl_iterator_result count_buffer(struct wl_resource *resource, void *count) {
	*(int *)count += wl_shm_buffer_get(resource) != NULL;
	return WL_ITERATOR_CONTINUE;
}

static void on_commit(struct wl_client *client, struct wl_resource *self) {
	struct wl_shm_buffer *buffer = wl_shm_buffer_get(attached);
	const char *rows = wl_shm_buffer_get_data(buffer);
	EXPECT(attached != held, 1);
	EXPECT(wl_shm_buffer_get_format(buffer), WL_SHM_FORMAT_ARGB8888);
	for (int y = 0; y < wl_shm_buffer_get_height(buffer); y++)
		memcpy(screen[y], rows + y * wl_shm_buffer_get_stride(buffer), 4 * wl_shm_buffer_get_width(buffer));
	if (held)
		wl_buffer_send_release(held);
	held = attached;
	if (frame) {
		wl_callback_send_done(frame, 0);
		wl_resource_destroy(frame);
	}
	frame = NULL;
	int buffers = 0;
	wl_client_for_each_resource(client, count_buffer, &buffers);
	most_buffers = buffers > most_buffers ? buffers : most_buffers;
}

static void on_create_surface(struct wl_client *client, struct wl_resource *self, uint32_t id) {
	static const struct wl_surface_interface requests = {.attach = on_attach, .frame = on_frame, .commit = on_commit, .damage_buffer = on_damage};
	wl_resource_set_implementation(wl_resource_create(client, &wl_surface_interface, 4, id), &requests, NULL, NULL);
}

static void on_bind(struct wl_client *client, void *data, uint32_t version, uint32_t id) {
	static const struct wl_compositor_interface requests = {.create_surface = on_create_surface};
	wl_resource_set_implementation(wl_resource_create(client, &wl_compositor_interface, 4, id), &requests, NULL, NULL);
}

static void *run_compositor(void *compositor) {
	wl_display_run(compositor);
	return NULL;
}

static uint32_t shown(int x, int y) {
	wl_display_roundtrip(connection);
	return screen[y][x] & 0xffffff;
}

static void resize(int width, int height) { wl_egl_window_resize(window, width, height, 0, 0); }

int main(void) {
	enum { FIRST_GLOBAL = 1 };
	int sockets[2];
	EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
	struct wl_display *compositor = wl_display_create();
	wl_global_create(compositor, &wl_compositor_interface, 4, NULL, on_bind);
	wl_display_init_shm(compositor);
	wl_client_create(compositor, sockets[0]);
	pthread_create(&(pthread_t){0}, NULL, run_compositor, compositor);

	connection = wl_display_connect_to_fd(sockets[1]);
	struct wl_compositor *surfaces = wl_registry_bind(wl_display_get_registry(connection), FIRST_GLOBAL, &wl_compositor_interface, 4);
	window = wl_egl_window_create(wl_compositor_create_surface(surfaces), 64, 48);
	open_display(EGL_PLATFORM_WAYLAND_KHR, connection);
	EXPECT(eglGetDisplay((EGLNativeDisplayType)connection), display);
	use_window(window);
	draw_and_resize();
	for (int frame = 0; frame < 6; frame++) { // Each buffer is busy while the window has the other's size.
		resize(64 + frame % 2, 48);
		glClear(GL_COLOR_BUFFER_BIT);
		EXPECT(eglSwapBuffers(display, eglGetCurrentSurface(EGL_DRAW)), EGL_TRUE);
	}
	wl_egl_window_destroy(window);
	outlive_window();
	EXPECT(wl_display_roundtrip(connection) >= 0, 1);
	EXPECT(most_buffers, 2);
	return 0;
}
