package gpu

// Wrapper puts a Device of its own in front of another, as tests do to inject faults.
type Wrapper interface{ Wrap(Device) Device }

// WrapFunc adapts a function to Wrapper.
type WrapFunc func(Device) Device

// Wrap calls f.
func (f WrapFunc) Wrap(d Device) Device { return f(d) }
