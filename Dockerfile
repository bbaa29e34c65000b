# Any Debian image with Python 3.11 or later will do.
ARG BASE=docker.io/library/python:3.12-slim-bookworm

FROM ${BASE} AS build
USER 0
WORKDIR /src
COPY . .
RUN python3 -m venv /opt/rolltrace \
 && /opt/rolltrace/bin/pip install --no-cache-dir --constraint constraints.txt . \
 && /opt/rolltrace/bin/pip uninstall --yes pip setuptools

FROM ${BASE}
USER 0
# The Graphviz in pygraphviz's wheel takes these libraries, and its font, from the system.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      fonts-dejavu-core libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY --from=build /opt/rolltrace /opt/rolltrace
# OpenShift runs the container under a UID of its own choice, which is always in group 0.
RUN install -d -m 0775 -o 65532 -g 0 /data
ENV PATH=/opt/rolltrace/bin:$PATH HOME=/data
WORKDIR /data
USER 65532:0
# A base that cannot draw the page fails here, and not in the cluster.
RUN HOME=/nonexistent rolltrace demo -o html > /dev/null
EXPOSE 8080
ENTRYPOINT ["rolltrace"]
CMD ["watch", "--listen", "0.0.0.0:8080", "--retain", "7d", "--log-format", "json", "-o", "jsonl"]
