# Any image with Python 3.11 or later will do, such as registry.access.redhat.com/ubi9/python-312-minimal.
ARG BASE=docker.io/library/python:3.12-slim

FROM ${BASE} AS build
USER 0
WORKDIR /src
COPY . .
RUN python3 -m venv /opt/rolltrace \
 && /opt/rolltrace/bin/pip install --no-cache-dir --constraint constraints.txt . \
 && /opt/rolltrace/bin/pip uninstall --yes pip setuptools

FROM ${BASE}
USER 0
COPY --from=build /opt/rolltrace /opt/rolltrace
# OpenShift runs the container under a UID of its own choice, which is always in group 0.
RUN install -d -m 0775 -o 65532 -g 0 /data
ENV PATH=/opt/rolltrace/bin:$PATH HOME=/data
WORKDIR /data
USER 65532:0
EXPOSE 8080
ENTRYPOINT ["rolltrace"]
CMD ["watch", "--listen", "0.0.0.0:8080", "--retain", "7d", "--log-format", "json", "-o", "jsonl"]
