// Compressed sparse rows: w holds the nonzero elements by row, v their columns, and u where each row starts.

@internal
int nonzero_count(matrix A) {
  int count = 0;
  for (element in A) count += element != 0;
  return count;
}

/// The compressed sparse rows (w, v, u) of A.
tuple(vector, array[] int, array[] int) csr_extract(matrix A) {
  vector[nonzero_count(A)] w;
  array[rows(w)] int v;
  array[rows(A) + 1] int u;
  int next = 1;
  for (i in 1:rows(A)) {
    u[i] = next;
    for (j in 1:cols(A)) {
      if (A[i, j] != 0) {
        w[next] = A[i, j];
        v[next] = j;
        next += 1;
      }
    }
  }
  u[rows(A) + 1] = next;
  return (w, v, u);
}

/// The nonzero elements of A, by row.
vector csr_extract_w(matrix A) {
  return csr_extract(A).1;
}

/// The column of each nonzero element of A.
array[] int csr_extract_v(matrix A) {
  return csr_extract(A).2;
}

/// Where each row starts among the nonzero elements of A, and one past the end.
array[] int csr_extract_u(matrix A) {
  return csr_extract(A).3;
}

@internal
void check_csr(int m, int n, vector w, array[] int v, array[] int u) {
  check_count(m);
  check_size(v, rows(w));
  check_size(u, m + 1);
  require_size(u[1] == 1 && u[m + 1] == rows(w) + 1, "the row starts must run from 1 to ", rows(w) + 1,
               ", but run from ", u[1], " to ", u[m + 1]);
  for (i in 1:m) require_size(u[i] <= u[i + 1], "the row starts must not decrease, but do after row ", i);
  for (column in v) check_index(column, n);
}

/// The m by n matrix with the compressed sparse rows w, v and u.
matrix csr_to_dense_matrix(int m, int n, vector w, array[] int v, array[] int u) {
  check_csr(m, n, w, v, u);
  matrix[m, n] A = rep_matrix(0, m, n);
  for (i in 1:m) {
    for (k in u[i]:(u[i + 1] - 1)) A[i, v[k]] += w[k];
  }
  return A;
}

/// csr_to_dense_matrix(m, n, w, v, u) * b.
vector csr_matrix_times_vector(int m, int n, vector w, array[] int v, array[] int u, vector b) {
  check_csr(m, n, w, v, u);
  check_size(b, n);
  vector[m] y;
  for (i in 1:m) {
    real total = 0;
    for (k in u[i]:(u[i + 1] - 1)) total += w[k] * b[v[k]];
    y[i] = total;
  }
  return y;
}
