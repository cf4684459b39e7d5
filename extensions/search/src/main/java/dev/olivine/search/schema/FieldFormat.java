package dev.olivine.search.schema;

import static dev.olivine.search.schema.StoredForms.decode;
import static dev.olivine.search.schema.StoredForms.readName;
import static dev.olivine.search.schema.StoredForms.readOptionalName;
import static dev.olivine.search.schema.StoredForms.unsupported;
import static dev.olivine.search.schema.StoredForms.writeName;
import static dev.olivine.search.schema.StoredForms.writeOptionalName;

import dev.olivine.search.vector.VectorAlgorithm;
import dev.olivine.search.vector.VectorMetric;
import dev.olivine.search.vector.VectorSpec;
import dev.olivine.search.vector.VectorType;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;

import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** A field's definition in Redis's stored form. */
final class FieldFormat {
    /** From this version on, a vector field has its EPSILON and not its capacity. */
    private static final int VERSION_WITH_EPSILON = 25;

    private static final int PHONETIC = 0x08;
    private static final int TAG_CASE_SENSITIVE = 0x01;
    private static final int TAG_DEFAULTS = 0x06;
    private static final int FLAT = 0;
    private static final int HNSW = 1;
    private static final int TIERED = 2;

    /** These are in the order of their codes. */
    private static final List<VectorType> TYPES =
            List.of(
                    VectorType.FLOAT32,
                    VectorType.FLOAT64,
                    VectorType.BFLOAT16,
                    VectorType.FLOAT16,
                    VectorType.INT8,
                    VectorType.UINT8);

    private static final List<VectorMetric> METRICS =
            List.of(VectorMetric.L2, VectorMetric.IP, VectorMetric.COSINE);

    /** What lets a JSON path match several values, for which Redis keeps another kind of index. */
    private static final Pattern SEVERAL_MATCHES = Pattern.compile("^\\$.*([*?:,]|\\.\\.)");

    private FieldFormat() {}

    static FieldDefinition read(ModuleInput in, int version, int number) {
        String name = readName(in);
        String path = Objects.requireNonNullElse(readOptionalName(in), name);
        FieldType type =
                decode(
                        in.readLong(),
                        List.of(FieldType.values()),
                        each -> each.storedBit,
                        "a GEOSHAPE field");
        long bits = in.readLong();
        if ((bits & PHONETIC) != 0) {
            throw unsupported("a PHONETIC field");
        }
        Set<FieldFlag> flags = EnumSet.allOf(FieldFlag.class);
        flags.removeIf(flag -> (bits & flag.storedBit) == 0);
        in.readLong(); // Its number among the sortable fields.
        double weight = 1;
        char separator = FieldDefinition.NO_SEPARATOR;
        if (type == FieldType.TEXT) {
            in.readLong(); // Its number among the text fields.
            weight = in.readDouble();
        } else if (type == FieldType.TAG) {
            if ((in.readLong() & TAG_CASE_SENSITIVE) != 0) {
                flags.add(FieldFlag.CASESENSITIVE);
            }
            Bytes stored = in.readBytes();
            separator = stored.length() == 0 ? separator : (char) stored.at(0);
        }
        VectorSpec vector = type == FieldType.VECTOR ? readVector(in, version) : null;
        return new FieldDefinition(number, name, path, type, flags, weight, separator, vector);
    }

    static void write(FieldDefinition field, IndexDefinition index, ModuleOutput out) {
        List<FieldDefinition> earlier = index.fields().subList(0, field.number());
        writeName(field.name(), out);
        writeOptionalName(field.path().equals(field.name()) ? null : field.path(), out);
        out.writeLong(field.type().storedBit);
        out.writeLong(field.flags().stream().mapToInt(flag -> flag.storedBit).sum());
        out.writeLong(
                field.has(FieldFlag.SORTABLE)
                        ? earlier.stream().filter(other -> other.has(FieldFlag.SORTABLE)).count()
                        : -1);
        if (field.type() == FieldType.TEXT) {
            out.writeLong(earlier.stream().filter(other -> other.type() == FieldType.TEXT).count());
            out.writeDouble(field.weight());
        } else if (field.type() == FieldType.TAG) {
            out.writeLong(
                    TAG_DEFAULTS | (field.has(FieldFlag.CASESENSITIVE) ? TAG_CASE_SENSITIVE : 0));
            out.writeBytes(Bytes.of(new byte[] {(byte) field.separator()}));
        } else if (field.type() == FieldType.VECTOR) {
            writeVector(field.vectorSpec(), SEVERAL_MATCHES.matcher(field.path()).find(), out);
        }
    }

    private static VectorSpec readVector(ModuleInput in, int version) {
        in.readLong(); // The length of a vector.
        boolean isGraph = in.readLong() != FLAT;
        if (isGraph) {
            if (in.readLong() != HNSW) {
                throw unsupported("an SVS-VAMANA field");
            }
            in.readLong(); // A threshold of Redis's background jobs.
        }
        VectorType type = decode(in.readLong(), TYPES, TYPES::indexOf, "an unknown type of vector");
        int dimension = Math.toIntExact(in.readLong());
        VectorMetric metric = decode(in.readLong(), METRICS, METRICS::indexOf, "an unknown metric");
        in.readLong(); // Whether a document may have several vectors.
        for (int i = 0; version < VERSION_WITH_EPSILON && i < (isGraph ? 1 : 2); i++) {
            in.readLong(); // INITIAL_CAP and BLOCK_SIZE.
        }
        if (!isGraph) {
            return VectorSpec.of(VectorAlgorithm.FLAT, type, dimension, metric);
        }
        int m = Math.toIntExact(in.readLong());
        int efConstruction = Math.toIntExact(in.readLong());
        int efRuntime = Math.toIntExact(in.readLong());
        double epsilon = version < VERSION_WITH_EPSILON ? 0 : in.readDouble();
        return new VectorSpec(
                VectorAlgorithm.HNSW,
                type,
                dimension,
                metric,
                m,
                efConstruction,
                efRuntime,
                epsilon == 0 ? VectorSpec.DEFAULT_EPSILON : epsilon);
    }

    private static void writeVector(VectorSpec spec, boolean hasSeveral, ModuleOutput out) {
        boolean isGraph = spec.algorithm() == VectorAlgorithm.HNSW;
        out.writeLong(spec.vectorBytes());
        out.writeLong(isGraph ? TIERED : FLAT);
        if (isGraph) {
            out.writeLong(HNSW);
            out.writeLong(0);
        }
        out.writeLong(TYPES.indexOf(spec.type()));
        out.writeLong(spec.dimension());
        out.writeLong(METRICS.indexOf(spec.metric()));
        out.writeLong(hasSeveral ? 1 : 0);
        if (isGraph) {
            out.writeLong(spec.m());
            out.writeLong(spec.efConstruction());
            out.writeLong(spec.efRuntime());
            out.writeDouble(spec.epsilon());
        }
    }
}
