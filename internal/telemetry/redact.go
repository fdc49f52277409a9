package telemetry

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
)

const (
	redacted = "[redacted]"
	// Anything shorter would match ordinary words.
	minSecret = 4
	// minPiece is higher, since cookies also hold settings such as "dark" and "true".
	minPiece = 6
	// With more pieces than this to look for, all of the text is withheld.
	maxParts = 256
)

// Redact returns err without the secrets, which are the values of the call's
// credential headers, in case the upstream echoed one. It never changes err.
func Redact(err *errmap.Error, secrets []string) *errmap.Error {
	if err == nil || len(secrets) == 0 {
		return err
	}
	r := newRedactor(secrets)
	clean := *err
	clean.Message, clean.Domain = r.text(err.Message), r.text(err.Domain)
	if err.Origin == errmap.OriginUpstream && r.text(err.Code) != err.Code {
		clean.Code = err.Category.String()
	}
	clean.Violations = slices.Clone(err.Violations)
	for i, v := range err.Violations {
		clean.Violations[i] = errmap.Violation{Field: r.text(v.Field), Message: r.text(v.Message)}
	}
	clean.Metadata = maps.Clone(err.Metadata)
	for key, member := range err.Metadata {
		if text := fmt.Sprintf("%s", member); r.text(text) != text {
			clean.Metadata[key] = redacted
		}
	}
	if err.Cause != nil {
		clean.Cause = r.cause(err.Cause)
	}
	return &clean
}

// RedactCause is [Redact] for an error, not nil, that only an operator will see.
func RedactCause(err error, secrets []string) error { return newRedactor(secrets).cause(err) }

// redactor lists the forms in which secrets may come back, longest first. Just
// the empty form stands for any text at all.
type redactor []string

func newRedactor(secrets []string) redactor {
	var r redactor
	for _, secret := range secrets {
		if max(len(secrets), strings.Count(secret, "=")) > maxParts {
			return redactor{""}
		}
		for _, part := range parts(secret) {
			quoted := escape(part)
			slashed := strings.ReplaceAll(quoted, "/", `\/`) // as PHP writes JSON
			r = append(r, part, url.QueryEscape(part), quoted, escape(quoted), slashed, escape(slashed))
		}
	}
	slices.SortFunc(r, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(r)
}

func escape(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// parts returns a header's value, and whatever in it is a secret on its own.
func parts(value string) []string {
	var found []string
	add := func(part string, shortest int) {
		if part = strings.Trim(part, `" `); len(part) >= shortest {
			found = append(found, part)
		}
	}
	add(value, minSecret)
	if scheme, token, ok := strings.Cut(value, " "); ok {
		add(token, minSecret)
		if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
			user, password, _ := strings.Cut(string(pair), ":")
			add(cmp.Or(password, user), minSecret) // some APIs take a key as the user
		}
	}
	for pair := range strings.FieldsFuncSeq(value, func(c rune) bool { return c == ';' || c == ',' }) {
		_, piece, _ := strings.Cut(pair, "=")
		add(piece, minPiece)
		if decoded, err := url.PathUnescape(piece); err == nil {
			add(decoded, minPiece)
		}
	}
	return found
}

// cause drops the chain of an error that held a secret, since that holds it too.
func (r redactor) cause(err error) error {
	raw := err.Error()
	if text := r.text(raw); text != raw {
		return errors.New(text)
	}
	return err
}

func (r redactor) text(text string) string {
	if text != "" && len(r) == 1 && r[0] == "" {
		return redacted
	}
	for _, secret := range r {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	// A long text was cut short, perhaps in the middle of a secret.
	cut := strings.LastIndex(text, "…")
	if cut < 0 {
		return text
	}
	for _, secret := range r {
		for n := min(len(secret), cut); n >= minPiece; n-- {
			if strings.HasSuffix(text[:cut], secret[:n]) {
				return text[:cut-n] + redacted + text[cut:]
			}
		}
	}
	return text
}
