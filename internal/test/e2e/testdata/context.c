// Makes a context, and prints its vendor. For each line of input it uses the context, and makes another.
// With an argument, its contexts ask to be notified of a reset.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static volatile sig_atomic_t signals;

static void count(int number) { signals += number != 0; }

static void make_context(EGLint strategy) {
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	eglInitialize(display, NULL, NULL);
	const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, strategy, EGL_NONE};
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
	const EGLBoolean made = context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
	const int children = waitpid(-1, NULL, WNOHANG | __WALL) != -1;
	printf("%s: %u context, %d children, %d signals\n", eglQueryString(display, EGL_VENDOR), made, children, signals);
	fflush(stdout);
}

int main(int argc, char **argv) {
	(void)argv;
	signal(SIGCHLD, count);
	signal(SIGPIPE, count);
	const EGLint strategy = argc > 1 ? EGL_LOSE_CONTEXT_ON_RESET : EGL_NO_RESET_NOTIFICATION;
	make_context(strategy);
	while (getchar() != EOF) {
		((PFNGLFINISHPROC)eglGetProcAddress("glFinish"))();
		make_context(strategy);
	}
}
