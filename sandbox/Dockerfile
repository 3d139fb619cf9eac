# Python, NumPy and libseccomp, and nothing of ndkata: its code arrives on standard input.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
ARG NUMPY_VERSION
RUN python3 -m venv /opt/ndkata \
    && /opt/ndkata/bin/pip install --no-cache-dir --progress-bar off --only-binary numpy \
        "numpy==${NUMPY_VERSION}" "pyseccomp==0.1.2" \
    && /opt/ndkata/bin/pip uninstall --yes pip setuptools
# The official images ship no bytecode, and a read-only container could never write any.
RUN python3 -c "import compileall, os; compileall.compile_dir(os.path.dirname(os.__file__), quiet=2)"
