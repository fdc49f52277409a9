package protobuf

import "strconv"

// FieldError is a value that a message cannot hold. Clients may see all of it.
type FieldError struct {
	// Path leads to the value by the keys as they were given, as in
	// lines[0].quantity. It is empty for the request as a whole.
	Path string
	// Message says what is wrong, as the rest of a sentence that starts with
	// the path: "must be a string".
	Message string
}

func (e *FieldError) Error() string {
	if e.Path == "" {
		return "the request " + e.Message
	}
	return e.Path + " " + e.Message
}

func invalid(message string) *FieldError { return &FieldError{Message: message} }

func unless(ok bool, message string) *FieldError {
	if ok {
		return nil
	}
	return invalid(message)
}

// under puts a key before the path. Paths are built on the way out of a
// failure, so that success pays nothing for them.
func (e *FieldError) under(key string) *FieldError {
	if e.Path != "" && e.Path[0] != '[' {
		key += "."
	}
	e.Path = key + e.Path
	return e
}

func (e *FieldError) at(position int) *FieldError {
	return e.under("[" + strconv.Itoa(position) + "]")
}
