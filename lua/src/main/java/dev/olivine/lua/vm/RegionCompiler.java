package dev.olivine.lua.vm;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFGE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V21;

import dev.olivine.lua.vm.Region.CompiledRegion;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/**
 * Turns a hot {@link Region} into a JVM class. It knows nothing of what instructions do. It only
 * unrolls the interpreter's loop, with each instruction in a constant:
 *
 * <pre>{@code
 * frame.pc = 8;
 * int outcome = INSTRUCTION_7.execute(frame);
 * if (outcome == NOT_PLAIN) outcome = INSTRUCTION_7.executeInFull(frame);
 * if (outcome == JUMP) goto 12;
 * }</pre>
 *
 * The JVM's own compiler does the rest. All state stays in the frame, so the code may return to the
 * interpreter after any instruction. Nothing that a script wrote becomes part of the class file,
 * and the class is hidden, so it is unloaded with its script.
 */
final class RegionCompiler {
    /** The JVM does not compile a method of over 8,000 bytes. The interpreter runs the rest. */
    static final int MAX_INSTRUCTIONS = 200;

    private static final String SELF = Type.getInternalName(Region.class) + "Code";
    private static final String PARENT = Type.getInternalName(CompiledRegion.class);
    private static final String FRAME = Type.getInternalName(LuaFrame.class);

    private final Prototype prototype;
    private final int first;
    private final int end;
    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);

    private RegionCompiler(Prototype prototype, int first, int end) {
        this.prototype = prototype;
        this.first = first;
        this.end = Math.min(end, first + MAX_INSTRUCTIONS);
    }

    static CompiledRegion compile(Prototype prototype, int first, int end) {
        RegionCompiler compiler = new RegionCompiler(prototype, first, end);
        try {
            Class<?> loaded =
                    MethodHandles.lookup()
                            .defineHiddenClassWithClassData(compiler.classFile(), prototype, true)
                            .lookupClass();
            return (CompiledRegion) loaded.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the class of a compiled region did not load", e);
        }
    }

    /** Gives a generated class one of its instructions, while it is initialized. */
    static @Nullable Instruction instruction(MethodHandles.Lookup generated, int pc)
            throws IllegalAccessException {
        return MethodHandles.classData(generated, "_", Prototype.class).code()[pc];
    }

    private byte[] classFile() {
        writer.visit(V21, ACC_FINAL, SELF, null, PARENT, null);
        writeConstants();
        writeConstructor();
        writeRun();
        return writer.toByteArray();
    }

    private void writeConstants() {
        MethodVisitor method = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        String lookup = Type.getDescriptor(MethodHandles.Lookup.class);
        for (int pc = first; pc < end; pc++) {
            Type type = typeAt(pc);
            writer.visitField(ACC_STATIC | ACC_FINAL, field(pc), type.getDescriptor(), null, null);
            callStatic(method, MethodHandles.class, "lookup", "()" + lookup);
            method.visitLdcInsn(pc);
            callStatic(
                    method,
                    RegionCompiler.class,
                    "instruction",
                    "(" + lookup + "I)" + Type.getDescriptor(Instruction.class));
            method.visitTypeInsn(CHECKCAST, type.getInternalName());
            method.visitFieldInsn(PUTSTATIC, SELF, field(pc), type.getDescriptor());
        }
        finish(method);
    }

    private void writeConstructor() {
        MethodVisitor method = writer.visitMethod(0, "<init>", "()V", null, null);
        method.visitVarInsn(ALOAD, 0);
        method.visitMethodInsn(INVOKESPECIAL, PARENT, "<init>", "()V", false);
        finish(method);
    }

    private void writeRun() {
        MethodVisitor method = writer.visitMethod(0, "run", "(L" + FRAME + ";)V", null, null);
        Label[] labels = new Label[end - first + 1];
        Arrays.setAll(labels, index -> new Label());
        for (int pc = first; pc < end; pc++) {
            method.visitLabel(labels[pc - first]);
            setPc(method, pc + 1);
            if (prototype.code()[pc] instanceof Region region) {
                method.visitVarInsn(ALOAD, 1);
                method.visitLdcInsn(region.compiledLength());
                callStatic(method, Region.class, "checkpoint", "(L" + FRAME + ";I)V");
            } else {
                writeInstruction(method, pc, labels);
            }
        }
        method.visitLabel(labels[end - first]);
        setPc(method, end);
        finish(method);
    }

    private void writeInstruction(MethodVisitor method, int pc, Label[] labels) {
        callInstruction(method, pc, "execute");
        if (prototype.code()[pc] instanceof Instruction.Guarded) {
            Label done = new Label();
            method.visitInsn(DUP);
            method.visitJumpInsn(IFGE, done);
            method.visitInsn(POP);
            callInstruction(method, pc, "executeInFull");
            method.visitLabel(done);
        }
        int jump = prototype.jumps()[pc];
        if (jump == pc + 1) {
            method.visitInsn(POP);
            return;
        }
        method.visitJumpInsn(IFEQ, labels[pc + 1 - first]);
        if (jump >= first && jump < end) {
            method.visitJumpInsn(GOTO, labels[jump - first]);
            return;
        } else if (jump != Prototype.LEAVE) {
            setPc(method, jump);
        }
        method.visitInsn(RETURN);
    }

    private void callInstruction(MethodVisitor method, int pc, String name) {
        Type type = typeAt(pc);
        method.visitFieldInsn(GETSTATIC, SELF, field(pc), type.getDescriptor());
        method.visitVarInsn(ALOAD, 1);
        method.visitMethodInsn(
                INVOKEVIRTUAL, type.getInternalName(), name, "(L" + FRAME + ";)I", false);
    }

    private Type typeAt(int pc) {
        return Type.getType(prototype.code()[pc].getClass());
    }

    private static String field(int pc) {
        return "INSTRUCTION_" + pc;
    }

    private static void setPc(MethodVisitor method, int pc) {
        method.visitVarInsn(ALOAD, 1);
        method.visitLdcInsn(pc);
        method.visitFieldInsn(PUTFIELD, FRAME, "pc", "I");
    }

    private static void callStatic(MethodVisitor method, Class<?> owner, String name, String type) {
        method.visitMethodInsn(INVOKESTATIC, Type.getInternalName(owner), name, type, false);
    }

    private static void finish(MethodVisitor method) {
        method.visitInsn(RETURN);
        method.visitMaxs(0, 0);
        method.visitEnd();
    }
}
