package dev.olivine.search.schema;

import static dev.olivine.search.schema.SearchArguments.badArgument;
import static dev.olivine.search.schema.SearchArguments.nextConstant;
import static dev.olivine.search.schema.SearchArguments.nextCount;
import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextNumber;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.schema.DocumentRule.KeyType;
import dev.olivine.search.vector.InvalidVectorException;
import dev.olivine.search.vector.VectorAlgorithm;
import dev.olivine.search.vector.VectorMetric;
import dev.olivine.search.vector.VectorSpec;
import dev.olivine.search.vector.VectorType;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;

import java.util.EnumSet;
import java.util.Set;

/** Reads one field of a schema. */
final class FieldParser {
    private FieldParser() {}

    static FieldDefinition parse(Arguments arguments, int number, KeyType keyType) {
        String path = nextWord(arguments);
        String name = arguments.accept("AS") ? nextWord(arguments) : path;
        FieldType type = nextType(arguments, name);
        VectorSpec vector = type == FieldType.VECTOR ? nextVectorSpec(arguments) : null;
        Set<FieldFlag> flags = EnumSet.noneOf(FieldFlag.class);
        double weight = 1;
        char separator =
                type == FieldType.TAG && keyType == KeyType.HASH
                        ? ','
                        : FieldDefinition.NO_SEPARATOR;
        while (true) {
            if (type == FieldType.TEXT && arguments.accept("WEIGHT")) {
                weight = nextNumber(arguments, "WEIGHT");
                if (weight < 0 || Double.isInfinite(weight)) {
                    throw badArgument("WEIGHT", "Value is outside acceptable bounds");
                }
            } else if (type == FieldType.TEXT && arguments.accept("PHONETIC")) {
                throw unsupported("PHONETIC");
            } else if (type == FieldType.TAG && arguments.accept("SEPARATOR")) {
                separator = nextSeparator(arguments);
            } else if (!acceptFlag(arguments, type, flags)) {
                break;
            }
        }
        if (flags.contains(FieldFlag.NOINDEX) && flags.contains(FieldFlag.INDEXMISSING)) {
            throw refusal(
                    "Field `%s` cannot be defined with both `NOINDEX` and `INDEXMISSING`", name);
        } else if (type == FieldType.NUMERIC && flags.contains(FieldFlag.SORTABLE)) {
            flags.add(FieldFlag.UNF);
        }
        return new FieldDefinition(number, name, path, type, flags, weight, separator, vector);
    }

    private static FieldType nextType(Arguments arguments, String name) {
        for (FieldType type : FieldType.values()) {
            if (arguments.accept(type.name())) {
                return type;
            }
        }
        throw arguments.accept("GEOSHAPE")
                ? unsupported("GEOSHAPE")
                : refusal("Invalid field type for field `%s`", name);
    }

    private static boolean acceptFlag(Arguments arguments, FieldType type, Set<FieldFlag> flags) {
        for (FieldFlag flag : FieldFlag.values()) {
            if (flag.appliesTo(type) && arguments.accept(flag.name())) {
                flags.add(flag);
                return true;
            }
        }
        return false;
    }

    private static char nextSeparator(Arguments arguments) {
        String separator = nextWord(arguments);
        if (separator.length() != 1 || separator.charAt(0) > Byte.MAX_VALUE) {
            throw refusal("Tag separator must be a single character. Got `%s`", separator);
        }
        return separator.charAt(0);
    }

    private static VectorSpec nextVectorSpec(Arguments arguments) {
        if (arguments.accept("SVS-VAMANA")) {
            throw unsupported("SVS-VAMANA");
        }
        VectorAlgorithm algorithm =
                nextConstant(arguments, "vector similarity algorithm", VectorAlgorithm.values());
        int words = nextCount(arguments, "vector similarity number of parameters");
        if (words % 2 != 0) {
            throw badArgument("vector similarity number of parameters", "it must be even");
        }
        VectorType type = null;
        VectorMetric metric = null;
        int dimension = 0;
        int m = VectorSpec.DEFAULT_M;
        int efConstruction = VectorSpec.DEFAULT_EF_CONSTRUCTION;
        int efRuntime = VectorSpec.DEFAULT_EF_RUNTIME;
        double epsilon = VectorSpec.DEFAULT_EPSILON;
        boolean isGraph = algorithm == VectorAlgorithm.HNSW;
        for (int i = 0; i < words; i += 2) {
            if (arguments.accept("TYPE")) {
                type = nextConstant(arguments, "vector similarity TYPE", VectorType.values());
            } else if (arguments.accept("DISTANCE_METRIC")) {
                metric =
                        nextConstant(
                                arguments,
                                "vector similarity DISTANCE_METRIC",
                                VectorMetric.values());
            } else if (arguments.accept("DIM")) {
                dimension = nextInt(arguments, "DIM", 1, Integer.MAX_VALUE);
            } else if (arguments.accept("INITIAL_CAP") || arguments.accept("BLOCK_SIZE")) {
                // These only size Redis's first allocation.
                nextInt(arguments, "vector similarity capacity", 0, Integer.MAX_VALUE);
            } else if (isGraph && arguments.accept("M")) {
                m = nextInt(arguments, "M", 1, Integer.MAX_VALUE);
            } else if (isGraph && arguments.accept("EF_CONSTRUCTION")) {
                efConstruction = nextInt(arguments, "EF_CONSTRUCTION", 1, Integer.MAX_VALUE);
            } else if (isGraph && arguments.accept("EF_RUNTIME")) {
                efRuntime = nextInt(arguments, "EF_RUNTIME", 1, Integer.MAX_VALUE);
            } else if (isGraph && arguments.accept("EPSILON")) {
                epsilon = nextNumber(arguments, "EPSILON");
            } else {
                throw refusal(
                        "Bad arguments for algorithm " + algorithm + ": %s", nextWord(arguments));
            }
        }
        if (type == null || metric == null || dimension == 0) {
            throw new CommandException(
                    "Missing mandatory parameter: a vector field needs TYPE, DIM and"
                            + " DISTANCE_METRIC");
        }
        try {
            return new VectorSpec(
                    algorithm, type, dimension, metric, m, efConstruction, efRuntime, epsilon);
        } catch (InvalidVectorException e) {
            throw badArgument("vector similarity", String.valueOf(e.getMessage()));
        }
    }
}
