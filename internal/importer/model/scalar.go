package model

// String returns the built-in type of that name.
func String() Ref { return scalar(BuiltIn, "String", "") }

// Int returns the built-in type of that name.
func Int() Ref { return scalar(BuiltIn, "Int", "") }

// Float returns the built-in type of that name.
func Float() Ref { return scalar(BuiltIn, "Float", "") }

// Boolean returns the built-in type of that name.
func Boolean() Ref { return scalar(BuiltIn, "Boolean", "") }

// JSON returns the scalar for values that have no closer type.
func JSON() Ref { return Custom("JSON", "Any JSON value.") }

// BigInt returns the scalar for numbers that Int might refuse.
func BigInt() Ref { return Custom("BigInt", "A whole number that may not fit in an Int.") }

// Custom returns a scalar, which passes its values through unchanged.
func Custom(name, description string) Ref { return scalar(Scalar, name, description) }

func scalar(kind Kind, name, description string) Ref {
	return Ref{Named: &Type{Kind: kind, Names: []string{name}, Description: description}}
}

// Is reports whether both are the same scalar, null or not.
func (r Ref) Is(other Ref) bool {
	return r.Named != nil && other.Named != nil && r.Named.isScalar() && other.Named.isScalar() && r.Named.Names[0] == other.Named.Names[0]
}

func (t *Type) isScalar() bool { return t.Kind == BuiltIn || t.Kind == Scalar }
