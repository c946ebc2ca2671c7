// Configurations, and EGL's rules for choosing among them.

#include "display.h"

enum { MAX_PBUFFER_SIDE = 16384 }; // the least GL_MAX_TEXTURE_SIZE of OpenGL 4.3
enum { TRUE_COLOR = 4 };           // X11's class of visuals

enum match { IGNORED, EXACT, AT_LEAST, MASK };

// The attributes that eglChooseConfig takes, with their defaults.
static const struct criterion {
	EGLint name, wanted;
	enum match match;
} criteria[] = {
	{EGL_CONFIG_ID, EGL_DONT_CARE, EXACT},
	{EGL_RED_SIZE, 0, AT_LEAST},
	{EGL_GREEN_SIZE, 0, AT_LEAST},
	{EGL_BLUE_SIZE, 0, AT_LEAST},
	{EGL_ALPHA_SIZE, 0, AT_LEAST},
	{EGL_ALPHA_MASK_SIZE, 0, AT_LEAST},
	{EGL_BIND_TO_TEXTURE_RGB, EGL_DONT_CARE, EXACT},
	{EGL_BIND_TO_TEXTURE_RGBA, EGL_DONT_CARE, EXACT},
	{EGL_BUFFER_SIZE, 0, AT_LEAST},
	{EGL_COLOR_BUFFER_TYPE, EGL_RGB_BUFFER, EXACT},
	{EGL_CONFIG_CAVEAT, EGL_DONT_CARE, EXACT},
	{EGL_CONFORMANT, 0, MASK},
	{EGL_DEPTH_SIZE, 0, AT_LEAST},
	{EGL_LEVEL, 0, EXACT},
	{EGL_LUMINANCE_SIZE, 0, AT_LEAST},
	{EGL_MATCH_NATIVE_PIXMAP, EGL_NONE, IGNORED},
	{EGL_MAX_PBUFFER_HEIGHT, 0, IGNORED},
	{EGL_MAX_PBUFFER_PIXELS, 0, IGNORED},
	{EGL_MAX_PBUFFER_WIDTH, 0, IGNORED},
	{EGL_MAX_SWAP_INTERVAL, EGL_DONT_CARE, EXACT},
	{EGL_MIN_SWAP_INTERVAL, EGL_DONT_CARE, EXACT},
	{EGL_NATIVE_RENDERABLE, EGL_DONT_CARE, EXACT},
	{EGL_NATIVE_VISUAL_ID, 0, IGNORED},
	{EGL_NATIVE_VISUAL_TYPE, EGL_DONT_CARE, IGNORED},
	{EGL_RENDERABLE_TYPE, EGL_OPENGL_ES_BIT, MASK},
	{EGL_SAMPLES, 0, AT_LEAST},
	{EGL_SAMPLE_BUFFERS, 0, AT_LEAST},
	{EGL_STENCIL_SIZE, 0, AT_LEAST},
	{EGL_SURFACE_TYPE, EGL_WINDOW_BIT, MASK},
	{EGL_TRANSPARENT_BLUE_VALUE, EGL_DONT_CARE, IGNORED},
	{EGL_TRANSPARENT_GREEN_VALUE, EGL_DONT_CARE, IGNORED},
	{EGL_TRANSPARENT_RED_VALUE, EGL_DONT_CARE, IGNORED},
	{EGL_TRANSPARENT_TYPE, EGL_NONE, EXACT},
};

enum { CONFIG_ID, FIRST_COLOR, COLORS = 4, CRITERIA = GS_COUNT(criteria) };

// A window is translucent only if the program picks a configuration for its visual: those come last.
void gs_make_configs(struct gs_display *display) {
	enum { OPAQUE_CONFIGS = 24 };
	static const struct gs_config colors[] = {
		{.red = 8, .green = 8, .blue = 8, .alpha = 8, .color_format = GL_RGBA8},
		{.red = 8, .green = 8, .blue = 8, .color_format = GL_RGB8},
		{.red = 5, .green = 6, .blue = 5, .color_format = GL_RGB565},
	}, depths[] = {
		{.depth_format = 0},
		{.depth = 16, .depth_format = GL_DEPTH_COMPONENT16},
		{.depth = 24, .depth_format = GL_DEPTH_COMPONENT24},
		{.depth = 24, .stencil = 8, .depth_format = GL_DEPTH24_STENCIL8},
	};
	const struct gs_native_display *windows = display->windows;
	struct gs_config *configs = display->configs;
	for (int i = 0; i < OPAQUE_CONFIGS; i++) {
		const struct gs_config *depth = &depths[i % GS_COUNT(depths)];
		configs[i] = colors[i / GS_COUNT(depths) % GS_COUNT(colors)];
		configs[i].id = i + 1;
		configs[i].depth = depth->depth;
		configs[i].stencil = depth->stencil;
		configs[i].depth_format = depth->depth_format;
		configs[i].samples = i < OPAQUE_CONFIGS / 2 ? 0 : 4;
		configs[i].surface_types = EGL_PBUFFER_BIT | EGL_SWAP_BEHAVIOR_PRESERVED_BIT;
		if (windows && configs[i].red == 8) {
			configs[i].surface_types |= EGL_WINDOW_BIT;
			configs[i].visual = windows->visual;
		}
	}
	display->config_count = OPAQUE_CONFIGS;
	for (int i = 0; i < OPAQUE_CONFIGS && windows && windows->translucent_visual; i++) {
		if (configs[i].alpha > 0) {
			struct gs_config *added = &configs[display->config_count++];
			*added = configs[i];
			added->id = display->config_count;
			added->visual = windows->translucent_visual;
		}
	}
}

const struct gs_config *gs_find_config(const struct gs_display *display, EGLConfig handle) {
	for (int i = 0; i < display->config_count; i++) {
		if (handle == &display->configs[i])
			return &display->configs[i];
	}
	return NULL;
}

// Returns an attribute that is among the criteria.
static EGLint attribute(const struct gs_config *config, EGLint name) {
	const EGLint values[][2] = {
		{EGL_CONFIG_ID, config->id},
		{EGL_RED_SIZE, config->red},
		{EGL_GREEN_SIZE, config->green},
		{EGL_BLUE_SIZE, config->blue},
		{EGL_ALPHA_SIZE, config->alpha},
		{EGL_BUFFER_SIZE, config->red + config->green + config->blue + config->alpha},
		{EGL_DEPTH_SIZE, config->depth},
		{EGL_STENCIL_SIZE, config->stencil},
		{EGL_SAMPLES, config->samples},
		{EGL_SAMPLE_BUFFERS, config->samples > 0},
		{EGL_COLOR_BUFFER_TYPE, EGL_RGB_BUFFER},
		{EGL_CONFIG_CAVEAT, EGL_NONE},
		{EGL_CONFORMANT, EGL_OPENGL_ES2_BIT | EGL_OPENGL_ES3_BIT},
		{EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT | EGL_OPENGL_ES3_BIT},
		{EGL_SURFACE_TYPE, config->surface_types},
		{EGL_MAX_PBUFFER_WIDTH, MAX_PBUFFER_SIDE},
		{EGL_MAX_PBUFFER_HEIGHT, MAX_PBUFFER_SIDE},
		{EGL_MAX_PBUFFER_PIXELS, MAX_PBUFFER_SIDE * MAX_PBUFFER_SIDE},
		{EGL_MAX_SWAP_INTERVAL, 1},
		{EGL_NATIVE_VISUAL_ID, config->visual},
		{EGL_NATIVE_VISUAL_TYPE, config->visual ? TRUE_COLOR : EGL_NONE},
		{EGL_TRANSPARENT_TYPE, EGL_NONE},
	};
	for (size_t i = 0; i < GS_COUNT(values); i++) {
		if (values[i][0] == name)
			return values[i][1];
	}
	return 0;
}

// Returns CRITERIA for a name that is not among them.
static size_t criterion_named(EGLint name) {
	size_t i = 0;
	while (i < CRITERIA && criteria[i].name != name)
		i++;
	return i;
}

static bool is_valid(const struct criterion *criterion, EGLint value) {
	switch (criterion->name) {
	case EGL_LEVEL:
	case EGL_MATCH_NATIVE_PIXMAP:
		return value != EGL_DONT_CARE;
	case EGL_BIND_TO_TEXTURE_RGB:
	case EGL_BIND_TO_TEXTURE_RGBA:
	case EGL_NATIVE_RENDERABLE:
		return value == EGL_DONT_CARE || value == EGL_TRUE || value == EGL_FALSE;
	case EGL_COLOR_BUFFER_TYPE:
		return value == EGL_DONT_CARE || value == EGL_RGB_BUFFER || value == EGL_LUMINANCE_BUFFER;
	case EGL_CONFIG_CAVEAT:
		return value == EGL_DONT_CARE || value == EGL_NONE || value == EGL_SLOW_CONFIG || value == EGL_NON_CONFORMANT_CONFIG;
	case EGL_TRANSPARENT_TYPE:
		return value == EGL_DONT_CARE || value == EGL_NONE || value == EGL_TRANSPARENT_RGB;
	default:
		return criterion->match != AT_LEAST || value >= EGL_DONT_CARE;
	}
}

static bool matches(const struct gs_config *config, const EGLint wanted[CRITERIA]) {
	if (wanted[CONFIG_ID] != EGL_DONT_CARE)
		return config->id == wanted[CONFIG_ID];
	for (size_t i = 0; i < CRITERIA; i++) {
		const EGLint value = attribute(config, criteria[i].name);
		const bool met[] = {[IGNORED] = true, [EXACT] = value == wanted[i], [AT_LEAST] = value >= wanted[i], [MASK] = (value & wanted[i]) == wanted[i]};
		if (wanted[i] != EGL_DONT_CARE && !met[criteria[i].match])
			return false;
	}
	return true;
}

// Puts first the most bits of the colours that were asked for, and then the least of everything.
static int compare(const void *first, const void *second, void *wanted) {
	static const EGLint smallest_first[] = {EGL_BUFFER_SIZE, EGL_SAMPLES, EGL_DEPTH_SIZE, EGL_STENCIL_SIZE, EGL_CONFIG_ID};
	const struct gs_config *a = *(const struct gs_config *const *)first, *b = *(const struct gs_config *const *)second;
	int order = 0;
	for (int i = FIRST_COLOR; i < FIRST_COLOR + COLORS; i++)
		order += ((const EGLint *)wanted)[i] > 0 ? attribute(b, criteria[i].name) - attribute(a, criteria[i].name) : 0;
	for (size_t i = 0; i < GS_COUNT(smallest_first) && order == 0; i++)
		order = attribute(a, smallest_first[i]) - attribute(b, smallest_first[i]);
	return order;
}

static EGLint list(const EGLConfig *found, EGLint found_count, EGLConfig *configs, EGLint room, EGLint *count) {
	if (!count)
		return EGL_BAD_PARAMETER;
	*count = configs ? (EGLint)gs_min(found_count, room > 0 ? room : 0) : found_count;
	if (configs)
		gs_copy(configs, found, *count * sizeof *found);
	return EGL_SUCCESS;
}

static EGLBoolean choose_config(EGLDisplay handle, const EGLint *attributes, EGLConfig *configs, EGLint room, EGLint *count) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	EGLint wanted[CRITERIA];
	for (size_t i = 0; i < CRITERIA; i++)
		wanted[i] = criteria[i].wanted;
	for (const EGLint *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
		const size_t i = criterion_named(pair[0]);
		if (i == CRITERIA || !is_valid(&criteria[i], pair[1]))
			return gs_leave(EGL_BAD_ATTRIBUTE);
		wanted[i] = pair[1];
	}
	// GTK leaves the default, which is OpenGL ES 1. Qt asks for desktop OpenGL whatever the display offers, and then uses the
	// API of the configuration that it gets.
	EGLint *apis = &wanted[criterion_named(EGL_RENDERABLE_TYPE)];
	if (display->windows && (*apis == EGL_OPENGL_ES_BIT || *apis == EGL_OPENGL_BIT))
		*apis = EGL_OPENGL_ES2_BIT;
	EGLConfig found[GS_CONFIGS];
	EGLint found_count = 0;
	for (int i = 0; i < display->config_count; i++) {
		if (matches(&display->configs[i], wanted))
			found[found_count++] = &display->configs[i];
	}
	qsort_r(found, found_count, sizeof *found, compare, wanted);
	return gs_leave(list(found, found_count, configs, room, count));
}

static EGLBoolean get_configs(EGLDisplay handle, EGLConfig *configs, EGLint room, EGLint *count) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	EGLConfig all[GS_CONFIGS];
	for (int i = 0; i < display->config_count; i++)
		all[i] = &display->configs[i];
	return gs_leave(list(all, display->config_count, configs, room, count));
}

static EGLBoolean get_config_attrib(EGLDisplay handle, EGLConfig config, EGLint name, EGLint *value) {
	const struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	if (!gs_find_config(display, config))
		return gs_leave(EGL_BAD_CONFIG);
	if (criterion_named(name) == CRITERIA || name == EGL_MATCH_NATIVE_PIXMAP)
		return gs_leave(EGL_BAD_ATTRIBUTE);
	if (!value)
		return gs_leave(EGL_BAD_PARAMETER);
	*value = attribute(config, name);
	return gs_leave(EGL_SUCCESS);
}

const struct gs_entry_point gs_config_entry_points[] = {
	{"eglChooseConfig", (gs_function)choose_config},
	{"eglGetConfigAttrib", (gs_function)get_config_attrib},
	{"eglGetConfigs", (gs_function)get_configs},
	{NULL, NULL},
};
