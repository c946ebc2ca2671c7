package preprocess

import (
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// Kind is the class of a token.
type Kind uint8

// The kinds of token. Keywords are names.
const (
	End Kind = iota
	Name
	Number
	Operator
	stray // a character that GLSL does not have, or has only in directives
	newline
)

// Token is a word, a number or an operator.
type Token struct {
	Text string
	Line int32 // as the user counts, so after #line
	Kind Kind

	spaced bool // white space precedes it
	inert  bool // it was met inside the macro that it names, so it is never expanded
}

// lexer cuts a text into tokens, and drops its comments.
type lexer struct {
	text    string
	at      int
	line    int32
	splices []int // the offsets, from at on, where a line continuation has been removed
	server  bool  // a name may start with ServerMark
}

// newLexer normalises line ends, and removes continuations, which apply even inside a token or a comment's marks.
// Editors and web pages add byte order marks and no-break spaces, so it accepts those too.
func newLexer(text string) lexer {
	if before, _, found := strings.Cut(text, "\x00"); found {
		refuse.At(int32(strings.Count(before, "\n")+1), "there is a NUL byte: the source must be UTF-8, not UTF-16")
	}
	for _, pair := range [...][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\ufeff", ""}, {"\u00a0", " "}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	l, length := lexer{text: strings.ReplaceAll(text, "\\\n", ""), line: 1}, 0
	for piece := range strings.SplitSeq(text, "\\\n") {
		length += len(piece)
		l.splices = append(l.splices, length)
	}
	l.splices = l.splices[:len(l.splices)-1]
	return l
}

func (l *lexer) next() Token {
	spaced := l.skipSpace()
	t, rest, n := Token{Line: l.line, spaced: spaced}, l.text[l.at:], 0
	switch {
	case rest == "":
	case rest[0] == '\n':
		t.Kind, n = newline, 1
		l.line++
	case isDigit(rest[0]) || rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		t.Kind, n = Number, numberLength(rest)
	case isWordByte(rest[0]) || l.server && rest[0] == ServerMark[0]:
		t.Kind, n = Name, skip(rest, 1, isWordByte)
	default:
		t.Kind, n = operator(rest)
	}
	t.Text = rest[:n]
	l.at += n
	return t
}

// restOfLine returns the tokens up to the line's end, which it consumes.
func (l *lexer) restOfLine() (tokens []Token) {
	for t := l.next(); t.Kind != newline && t.Kind != End; t = l.next() {
		tokens = appendToken(tokens, t)
	}
	return tokens
}

// skipSpace skips white space and comments, and reports whether there were any.
func (l *lexer) skipSpace() bool {
	for start := l.at; ; {
		for len(l.splices) > 0 && l.splices[0] <= l.at {
			l.splices = l.splices[1:]
			l.line++
		}
		switch rest := l.text[l.at:]; {
		case rest != "" && isSpace(rest[0]):
			l.at += skip(rest, 1, isSpace)
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			l.at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				refuse.At(l.line, "a comment is never closed")
			}
			l.at += len(comment) + 4
			l.line += int32(strings.Count(comment, "\n"))
		default:
			return l.at > start
		}
	}
}

// numberLength includes any letters after the number, so that the parser refuses 1x rather than reading two tokens.
func numberLength(text string) int {
	n := skip(text, 0, isDigit)
	if n < len(text) && text[n] == '.' {
		n = skip(text, n+1, isDigit)
	}
	if n+2 < len(text) && text[n]|0x20 == 'e' && (text[n+1] == '+' || text[n+1] == '-') && isDigit(text[n+2]) {
		n += 2
	}
	return skip(text, n, isWordByte)
}

func operator(text string) (kind Kind, length int) {
	if strings.HasPrefix(text, "<<=") || strings.HasPrefix(text, ">>=") {
		return Operator, 3
	}
	switch text[:min(2, len(text))] {
	case "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return Operator, 2
	case "##":
		return stray, 2
	}
	if strings.IndexByte("(),;.=+-*/[]{}<>?:!%&|^~", text[0]) < 0 {
		return stray, 1
	}
	return Operator, 1
}

// skip returns the offset of the first byte from at on that is not in a class.
func skip(text string, at int, inClass func(byte) bool) int {
	for at < len(text) && inClass(text[at]) {
		at++
	}
	return at
}

func isSpace(c byte) bool    { return c == ' ' || c == '\t' || c == '\v' || c == '\f' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isWordByte(c byte) bool { return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
