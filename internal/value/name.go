package value

import (
	"slices"
	"strings"
	"sync/atomic"
)

// Name is a member's name, prepared for lookups. It matches its own spelling
// first, and then its camelCase and snake_case ones.
type Name struct {
	spellings []string
	// lastMember spares a map lookup for each record of a list.
	lastMember atomic.Pointer[Member]
}

// NewName prepares name for lookups.
func NewName(name string) *Name {
	return &Name{spellings: Spellings(name)}
}

func (n *Name) String() string { return n.spellings[0] }

// Spellings returns name, followed by the other spellings that match it.
func Spellings(name string) []string {
	all := []string{name}
	for _, s := range []string{CamelCase(name), snakeCase(name, false), snakeCase(name, true)} {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// CamelCase turns user_id into userId. Leading underscores stay, so that _id
// never matches id.
func CamelCase(name string) string {
	rest := strings.TrimLeft(name, "_")
	out := []byte(name[:len(name)-len(rest)])
	for i := 0; i < len(rest); i++ {
		c := rest[i]
		if c == '_' && i+1 < len(rest) {
			i++
			if c = rest[i]; isLower(c) {
				c -= 'a' - 'A'
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// SnakeCase turns imageURL into image_url, and line1 into line1.
func SnakeCase(name string) string { return snakeCase(name, false) }

// snakeCase gives line_1 for line1 if digits start a word.
func snakeCase(name string, digitsStartWord bool) string {
	var out []byte
	for i := range len(name) {
		c := name[i]
		if i > 0 && name[i-1] != '_' {
			previous := name[i-1]
			endsAcronym := i+1 < len(name) && isLower(name[i+1]) && name[i+1:] != "s"
			if isUpper(c) && (!isUpper(previous) || endsAcronym) || digitsStartWord && isDigit(c) && !isDigit(previous) {
				out = append(out, '_')
			}
		}
		if isUpper(c) {
			c += 'a' - 'A'
		}
		out = append(out, c)
	}
	return string(out)
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
