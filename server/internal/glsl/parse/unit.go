// Package parse reads a preprocessed shader in one pass, and finds its scopes, types and constants. It builds no tree:
// the result lists what the server must know or change, by the positions of tokens.
//
// It refuses what it cannot give a type, and leaves other mistakes to the driver. So it reads the union of all versions
// of GLSL: a word is a keyword unless the shader has declared it, which the driver refuses if its version reserves it.
package parse

import (
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// Stage is the kind of a shader.
type Stage uint8

// The stages.
const (
	Vertex Stage = iota
	TessControl
	TessEvaluation
	Geometry
	Fragment
	Compute
)

// ArgumentPrefix and an argument's name are the name of the array of one of Config.Arguments.
const ArgumentPrefix = preprocess.ServerPrefix + "r_"

// Config is what a shader's meaning depends on, besides its tokens.
type Config struct {
	Stage     Stage
	Constants map[string]int    // gl_MaxDrawBuffers and the like; name.x, name.y and name.z for a vector
	Group     [3]int            // the size of a work group, if the shader declares none
	Arguments map[string]string // the arrays that a kernel only reads, with an expression for each one's length
}

// Unit is what is known of a shader. An int that names a token is its position in Tokens.
type Unit struct {
	preprocess.Output
	Variables []*Variable // built-in ones only if they are used
	Functions []*Function
	Blocks    []*Block
	Indices   []Index    // those that are not proved to be in range
	Constants []Constant // the sizes and indices whose value a driver could compute differently
	Main      *Function  // nil if it is not defined

	FunctionNames        []int // the tokens that declare or call one of the shader's own functions
	Discards, GroupSizes []int // the tokens that are discard and gl_WorkGroupSize
	LayoutNames          map[int]bool

	Builtins      map[string]bool // the built-in functions that are called
	Declared      map[string]bool // which of clamp and min the shader has given a meaning of its own
	HasLoops      bool
	DeclaresGroup bool
	Group         [3]int
	PrivateBytes  int64 // of one invocation's arrays
}

// Storage is where a variable lies.
type Storage uint8

// The kinds of storage. A parameter is Private.
const (
	Private Storage = iota
	Input
	Output
	Uniform
	Buffer
	Shared
	Builtin
)

// Variable is a variable, a parameter, a block's instance, or a member of a block that has no instance.
type Variable struct {
	Name    string
	Type    types.Type
	Block   *Block
	Storage Storage
	Global  bool
	Unset   bool // nothing gives it a first value
	// Next is the token after its declarator, where an initialiser can go, or 0 for a parameter.
	Next int
	// Ready is a token after which statements can set it before any use, or 0 if there is none. For a global variable
	// that place is the start of main, and any token stands for it.
	Ready int

	uses, writes int
	owner        *Function // whose memory it takes; nil if it is not Private, or is a parameter
	runtimeSized bool
	perPatch     bool
	scalars      []float64
	bounds       bounds
}

// Used reports whether an expression needs more of v than its length. A driver gives no memory to any other variable.
func (v *Variable) Used() bool { return v.uses > 0 }

// Written reports whether anything but its initialiser may write v.
func (v *Variable) Written() bool { return v.writes > 0 }

// Block is an interface block.
type Block struct {
	Name     string
	Storage  Storage
	ReadOnly bool // it is declared so
	Written  bool
	Type     types.Type // a struct
	Instance *Variable  // nil if its members are variables
	End      int        // its semicolon
}

// Function is one overload, or a type of subroutine.
type Function struct {
	Result types.Type
	Open   int // its opening brace
	// OpenEnd is the closing brace of a function that has a return statement and may end without one, or else 0.
	OpenEnd int

	name       string
	parameters []parameter
	returns    bool
	calls      []*Function // one for each call
	cost       cost
	visit      visit
	line       int32
}

type parameter struct {
	typ           types.Type
	reads, writes bool
}

// Index is a subscript.
type Index struct {
	Open, Close int // its brackets
	Unsigned    bool
	// Length is 0 for the last member of a storage block, if that has no size. Then Block is set, and Element is the
	// index of the block in its array, or -1 if that is not one constant.
	Length  int
	Block   *Block
	Element int
}

// Constant is a constant expression of type int or uint, between two tokens.
type Constant struct{ Before, After, Value int }
